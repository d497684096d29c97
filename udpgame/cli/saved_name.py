"""The player's name, kept from one run to the next. If it cannot be read or saved, the game goes on."""

import getpass
import json
from contextlib import suppress
from pathlib import Path

from udpgame.client.identity import without_secret
from udpgame.protocol.text import MAX_NAME, clean_name
from udpgame.storage.folders import state_folder

VERSION = 1


def _path() -> Path:
    path = state_folder() / "client.json"
    if path.exists() and not path.is_file():  # Opening a FIFO would hang.
        raise OSError(f"{path} is not a file")
    return path


def load_name() -> str:
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        saved = json.loads(_path().read_bytes())
        if saved["version"] == VERSION:
            return clean_name(saved["name"])
    with suppress(OSError, ValueError, KeyError):
        return clean_name(getpass.getuser()[:MAX_NAME])
    return "player"


def save_name(name: str) -> None:
    """Of `name#secret`, only the name is kept."""
    with suppress(OSError):
        _path().parent.mkdir(parents=True, exist_ok=True)
        _path().write_text(json.dumps({"version": VERSION, "name": without_secret(name)}) + "\n")
