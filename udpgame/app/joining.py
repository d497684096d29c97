"""What to ask a server for when joining it."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from typing import Literal

from udpgame.app.reconnection import ASK_AFTER_SECONDS
from udpgame.client.connection import Connection

Connector = Callable[..., AbstractAsyncContextManager[Connection]]
"""`udpgame.connect` with the host and port filled in, so that the application can reach no other server."""


@dataclass(frozen=True)
class JoinOptions:
    name: str = field(default="player", repr=False)
    game: str = ""
    room: str = ""
    role: Literal["play", "watch", "browse"] = "play"
    bots: int | None = None
    secret: bytes = field(default=b"", repr=False)
    identity: bytes = field(default=b"", repr=False)
    reconnect: bool = True
    pause_after: float = ASK_AFTER_SECONDS
    password: str = field(default="", repr=False)
    room_state: bool = True

    def connect(self, connector: Connector) -> AbstractAsyncContextManager[Connection]:
        return connector(**vars(self))
