import joblib
import pytest


@pytest.fixture(autouse=True, scope="module")
def _no_workers():
    """Results do not depend on workers, which would only crowd the other tests."""
    with joblib.parallel_config(n_jobs=1):
        yield
