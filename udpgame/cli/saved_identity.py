"""The random key by which servers know this user again. It is made on first use, and never sent."""

import json
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from udpgame.storage.folders import state_folder

VERSION = 1


def load_identity() -> bytes:
    """Empty if it cannot be read or saved. The player's identity then lasts until the client exits."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        path = state_folder() / "identity.json"
        if not path.exists():
            _create(path)
        if path.is_file() and (saved := json.loads(path.read_bytes()))["version"] == VERSION:
            return bytes.fromhex(saved["key"])
    return b""


def _create(path: Path) -> None:
    """Only its owner can read it. Of two clients that start together, both end up with the first's key."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as new, suppress(FileExistsError):
        print(json.dumps({"version": VERSION, "key": secrets.token_hex(16)}), file=new, flush=True)
        os.link(new.name, path)
