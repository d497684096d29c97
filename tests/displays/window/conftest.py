import pytest

from tests.displays.window.driver import WindowDriver


@pytest.fixture
def driver(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    return WindowDriver(monkeypatch)
