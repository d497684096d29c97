"""Where files go unless told otherwise: the XDG base directories."""

import os
from pathlib import Path


def data_folder() -> Path:
    """Scores and replays."""
    return _folder("XDG_DATA_HOME", ".local/share")


def state_folder() -> Path:
    """Logs and pid files. XDG_RUNTIME_DIR would not do: it is wiped at logout, which a daemon outlives."""
    return _folder("XDG_STATE_HOME", ".local/state")


def _folder(variable: str, default: str) -> Path:
    base = Path(os.environ.get(variable, ""))
    return (base if base.is_absolute() else Path.home() / default) / "udpgame"
