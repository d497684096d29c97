import pytest

from tests.displays.window.desk import Desk


@pytest.fixture
def desk(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    return Desk(monkeypatch)
