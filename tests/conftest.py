import os

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """Two for each core, because tests with a real server spend much of their time waiting for it."""
    return 2 * (os.cpu_count() or 1)


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """No test, and no process that it starts, touches the real home folder."""
    home = tmp_path_factory.mktemp("h")
    monkeypatch.setenv("HOME", str(home))
    for kind in ("CONFIG", "DATA", "STATE", "CACHE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(home))
    return home


@pytest.fixture(autouse=True, scope="session")
def child_processes_start_quickly(tmp_path_factory):
    """Otherwise each could compile its modules again, and matplotlib would search for fonts again."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["MPLCONFIGDIR"] = str(tmp_path_factory.mktemp("matplotlib"))


@pytest.fixture(autouse=True)
def deprecations_fail_child_processes(monkeypatch):
    """The `filterwarnings` setting in pyproject.toml covers only pytest's own process."""
    monkeypatch.setenv("PYTHONWARNINGS", "error::DeprecationWarning,error::PendingDeprecationWarning")
