import pytest

from tests.real_server import MAX_WAIT
from udpgame.storage import scorekeeper, scores
from udpgame.storage.scorekeeper import Scorekeeper


@pytest.fixture
def path(tmp_path):
    return tmp_path / "50% of #1?.sqlite3"


@pytest.fixture
def keep(path, monkeypatch):
    """Starts a Scorekeeper that waits for nothing long."""
    monkeypatch.setattr(scorekeeper, "REFRESH_SECONDS", 0.02)
    monkeypatch.setattr(scorekeeper, "RETRY_SECONDS", 0.01)
    monkeypatch.setattr(scores, "BUSY_SECONDS", 0.01)
    keepers = []

    def start(**options):
        keepers.append(Scorekeeper(path, ["grid", "maze"], keep_rooms_seconds=100, **options))
        return keepers[-1]

    yield start
    for keeper in keepers:
        keeper.close(MAX_WAIT)
