"""A finished replay as the lobby lists it. No message carries the replay itself."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from udpgame.protocol.messages import Row
from udpgame.protocol.wire import Rejected, field


class ListedReplay(NamedTuple):
    file: str
    game: str
    room: str
    started: str
    seconds: int
    web_url: str
    web_port: int
    telnet_port: int
    """A port is 0 if the server does not run that service."""

    def where_to_watch(self, host: str) -> str:
        """For a player at whose machine the file is not."""
        if self.web_port:
            url = self.web_url or f"http://{f'[{host}]' if ':' in host else host}:{self.web_port}/"
            return f"This replay is on the server. Watch it at {url}"
        if self.telnet_port:
            return f"This replay is on the server. Watch it with: telnet {host} {self.telnet_port}"
        return f"Ask the server's operator for this replay. Then: gameclient379 --replay {self.file}"


def read_replays(rows_untrusted: Iterable[Row]) -> dict[str, ListedReplay]:
    """By the name of the file. A malformed row is left out."""
    replays = {}
    for row in rows_untrusted:
        with suppress(Rejected):
            file, game, room, started, url = (
                field(row, key, "") for key in ("file", "game", "room", "started", "web_url")
            )
            seconds, web, telnet = (field(row, key, 0) for key in ("seconds", "web_port", "telnet_port"))
            replays[file] = ListedReplay(file, game, room, started, seconds, url, web, telnet)
    return replays
