import pytest


@pytest.fixture(autouse=True)
def _no_real_window(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
