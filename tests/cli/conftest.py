import pytest

from udpgame.cli.main import main


@pytest.fixture
def udpgame(capsys):
    def run(*words, status=0):
        assert main([*map(str, words)]) == status
        out, err = capsys.readouterr()
        assert len(err.splitlines()) == status
        return err if status else out

    return run
