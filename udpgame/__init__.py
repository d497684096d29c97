"""The engine of a multiplayer terminal arcade. docs/bots.md shows this interface at work."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from udpgame.client.connect import connect
    from udpgame.client.connection import Connection
    from udpgame.client.events import ConnectError, LinkReport, Named, Paused, Reconnected, Reconnecting, Told
    from udpgame.games import Moment
    from udpgame.protocol.messages import Goodbye, Welcome
    from udpgame.protocol.policy import DeliveryPolicy, LinkState, SnapshotState
    from udpgame.secret import read_secret
    from udpgame.storage.replay import Replay, ReplayError

__all__ = [
    "ConnectError",
    "Connection",
    "DeliveryPolicy",
    "Goodbye",
    "LinkReport",
    "LinkState",
    "Moment",
    "Named",
    "Paused",
    "Reconnected",
    "Reconnecting",
    "Replay",
    "ReplayError",
    "SnapshotState",
    "Told",
    "Welcome",
    "connect",
    "read_secret",
]
_MODULES = (
    "udpgame.protocol.policy",
    "udpgame.secret",
    "udpgame.client.events",
    "udpgame.client.connect",
    "udpgame.storage.replay",
)


def __getattr__(name: str) -> object:
    # Loaded on first use, so that the server does not pay for asyncio and the client.
    if name in __all__:
        return next(getattr(module, name) for module in map(import_module, _MODULES) if hasattr(module, name))
    raise AttributeError(f"module 'udpgame' has no attribute {name!r}")
