import numba
import pytest


@pytest.fixture
def in_python(monkeypatch):
    """Spares a short test its compilations. The contract suite shows that the bits are the same."""
    monkeypatch.setattr(numba.config, "DISABLE_JIT", True)
