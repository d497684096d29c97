"""The player's name, kept from one run to the next. Losing it is no reason not to play."""

import getpass
import json
from contextlib import suppress
from pathlib import Path

from udpgame.protocol.text import MAX_NAME, clean_name
from udpgame.storage.folders import state_folder

VERSION = 1


def _path() -> Path:
    return state_folder() / "client.json"


def recall_name() -> str:
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        saved = json.loads(_path().read_bytes())
        if saved["version"] == VERSION:
            return clean_name(saved["name"])
    with suppress(OSError, ValueError, KeyError):
        return clean_name(getpass.getuser()[:MAX_NAME])
    return "player"


def remember_name(name: str) -> None:
    """Of `name#secret`, only the name is kept."""
    with suppress(OSError):
        _path().parent.mkdir(parents=True, exist_ok=True)
        _path().write_text(json.dumps({"version": VERSION, "name": name.partition("#")[0]}) + "\n")
