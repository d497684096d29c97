"""What to ask a server for, and as whom."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from typing import Literal

from udpgame import Connection

Dial = Callable[..., AbstractAsyncContextManager[Connection]]
"""`udpgame.connect` with the host and port filled in. Pages get nothing else, so they can reach no other."""


@dataclass(frozen=True)
class Seat:
    name: str = field(default="player", repr=False)
    game: str = ""
    room: str = ""
    role: Literal["play", "watch", "browse"] = "play"
    bots: int | None = None
    secret: bytes = field(default=b"", repr=False)

    def take(self, dial: Dial) -> AbstractAsyncContextManager[Connection]:
        return dial(**vars(self))
