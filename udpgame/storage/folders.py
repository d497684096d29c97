"""The default folders, from the XDG base directories. Each function raises OSError if there is none."""

import os
from pathlib import Path


def data_folder() -> Path:
    """Scores and replays."""
    return _folder("XDG_DATA_HOME", ".local/share")


def state_folder() -> Path:
    """Logs and pid files. XDG_RUNTIME_DIR is wiped at logout, so it would not suit a daemon."""
    return _folder("XDG_STATE_HOME", ".local/state")


def _folder(variable: str, default: str) -> Path:
    base = Path(os.environ.get(variable, ""))
    try:
        return (base if base.is_absolute() else Path.home() / default) / "udpgame"
    except RuntimeError:
        raise OSError(f"this user has no home folder, and {variable} is not set") from None
