import pytest


@pytest.fixture
def in_python(monkeypatch):
    """Spares a short test its compilations. The contract suite shows that the bits are the same."""
    # Not Numba's own switch: whatever else was first compiled meanwhile would stay broken.
    monkeypatch.setattr("rl_agents.core.compiling.lowering.compile_method", lambda *_: None)
    monkeypatch.setattr("rl_envs.core.env.BookEnv.compiled_step", lambda *_, **__: None)
