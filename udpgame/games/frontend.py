"""The client's half of a game: its scene, its controls and its bot."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import ClassVar, Generic, TypeVar

from udpgame.games.actions import Action
from udpgame.games.scene import Scene, Viewport

V = TypeVar("V")


@dataclass(frozen=True)
class Moment(Generic[V]):
    """A view, and what its connection knew at the time."""

    view: V
    tick: int
    period: float
    me: int
    """This player's id. A spectator's is 0, or in a scene the player being followed."""
    ack: int = 0
    """The number of the last command that the server ran."""
    pending: tuple[Action, ...] = ()
    """Actions taken and not yet acknowledged, oldest first."""
    names: Mapping[int, str] = field(default_factory=dict)
    spectator: bool = False
    standings: Mapping[int, float] = field(default_factory=dict)
    """Each player's points, while the display shows the room's standings beside the scene.

    Show these as the score, and leave out a scoreboard, so that nobody has two different scores on screen.
    """

    def name(self, player: int) -> str:
        """Play never waits for a name, so one that has not come yet has a stand-in."""
        return self.names.get(player) or f"#{player}"


Bot = Callable[[Moment[V]], str | None]
"""Called for each view. Returns an action in words, such as "fire", or None to do nothing."""


class Frontend(ABC, Generic[V]):
    """One connection's scene and controls. It may keep state; `now` is any steady clock, in seconds.

    A key is one lower-case character, or up, down, left, right, space or enter. Displays keep
    x, ? and tab for themselves, and give a spectator's keys to no game.
    """

    keys: ClassVar[Mapping[str, str]] = {}
    """The action for each key, as the default `press` uses it."""
    help: ClassVar[tuple[tuple[str, str], ...]] = ()
    """(keys, what they do), most important first."""
    has_panels: ClassVar[bool] = True
    """If false, the world gets the display's whole width: 78 columns of 80 instead of 54."""
    draws_names: ClassVar[bool] = False
    """If false, the projector writes a player's name beside the entity that has the player's id."""
    handles_releases: ClassVar[bool] = False
    """If true, a held key is pressed once and then released. If false, it is pressed again as it repeats."""
    press_needs_view: ClassVar[bool] = False
    """Before the first view comes, a key is ignored if this is true, and looked up in `keys` if not."""

    def __init_subclass__(cls, **options: object) -> None:
        """Defining `release` or `press` turns on the matching attribute, unless the class sets it."""
        super().__init_subclass__(**options)
        defined = {name for base in cls.__mro__ if base is not Frontend for name in vars(base)}
        if "handles_releases" not in vars(cls) and "release" in defined:
            cls.handles_releases = True
        if "press_needs_view" not in vars(cls) and "press" in defined:
            cls.press_needs_view = True

    def observe(self, moment: Moment[V], now: float) -> None:
        """Called once for every view received, drawn or not. Ticks rise, with gaps."""

    @abstractmethod
    def scene(self, moment: Moment[V], viewport: Viewport, now: float) -> Scene: ...

    def press(self, key: str, moment: Moment[V], held: bool) -> str | None:
        """The action for a key. If `held`, the display will call `release`; most terminals cannot."""
        return self.keys.get(key)

    def release(self, key: str, moment: Moment[V]) -> str | None:
        return None

    def click(self, x: float, y: float, moment: Moment[V]) -> str | None:
        """The action for a click on a point of the world."""
        return None
