"""What a game declares so that agents can learn it (docs/learning.md). None of it needs NumPy."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from udpgame.games.frontend import Moment

V = TypeVar("V")


@dataclass(frozen=True, kw_only=True)
class Learning(Generic[V]):
    """Both functions get only what a client gets, so a trained policy can play on a real server."""

    actions: tuple[str | None, ...]
    """An agent chooses an index into these. Each is an action in words, or None to do nothing."""
    is_playing: Callable[[Moment[V]], bool]
    """Whether the player is in play. An agent's episode starts when this is true, and ends when it is not."""
    observe: Callable[[Moment[V]], Sequence[float]]
    """Numbers from -1 to 1, and always as many. It is called only while the player is in play."""
    ticks_per_step: int = 1
    """An agent chooses once in this many ticks."""

    def __post_init__(self) -> None:
        if not self.actions or self.ticks_per_step < 1:
            raise ValueError("Learning needs at least one action, and a ticks_per_step of 1 or more")
