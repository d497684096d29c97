"""One port's bans, in bans/PORT.json under the data folder.

{"version": 1, "bans": [{"address": "192.0.2.7", "since": "2030-01-02T03:04:05+00:00", "names": ["eve"]}]}
"""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from udpgame.protocol.wire import Rejected, field
from udpgame.server.bans import Network, network_text, parse_network

VERSION = 1


class BansError(Exception):
    """The message is one line, which names the file, the cause and the cure."""


class Ban(NamedTuple):
    since: str
    names: list[str]
    """Who was connected from there, to remind the operator whose address it is."""


class BanFile:
    def __init__(self, data_folder: Path, port: int) -> None:
        self._path = data_folder / "bans" / f"{port}.json"
        self.bans: Mapping[Network, Ban] = self._read()

    def rows(self) -> list[dict[str, Any]]:
        return _rows(self.bans)

    def write(self, bans: Mapping[Network, Ban]) -> None:
        """After a crash or a full disk, the file holds either the old bans or the new."""
        partial = self._path.with_suffix(".new")
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with open(partial, "w", encoding="utf-8") as file:
                json.dump({"version": VERSION, "bans": _rows(bans)}, file, indent=1, ensure_ascii=False)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(self._path)
        except OSError as error:
            raise BansError(f"cannot write {self._path}: {error.strerror}; no ban has changed") from None
        self.bans = bans

    def _read(self) -> dict[Network, Ban]:
        try:
            stored = json.loads(self._path.read_bytes())
            if stored["version"] > VERSION:
                raise BansError(f"{self._path} is from a later version of udpgame; upgrade, or move it away")
            return {
                parse_network(row["address"]): Ban(field(row, "since", ""), field(row, "names", []))
                for row in stored["bans"]
            }
        except (FileNotFoundError, NotADirectoryError):
            return {}
        except OSError as error:
            raise BansError(f"cannot read {self._path}: {error.strerror}; correct that, or move it") from None
        except ValueError as error:
            raise BansError(f"{self._path} is damaged: {error}; correct it, or move it away") from None
        except (KeyError, TypeError, AttributeError, RecursionError, Rejected):
            raise BansError(f"{self._path} is not a list of bans; correct it, or move it away") from None


def _rows(bans: Mapping[Network, Ban]) -> list[dict[str, Any]]:
    return [{"address": network_text(network), **ban._asdict()} for network, ban in bans.items()]
