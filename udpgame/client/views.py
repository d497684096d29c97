"""From snapshots to views of the game, each newer than the one before."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from udpgame.client.events import Told
from udpgame.client.requests import Message, Names, Static
from udpgame.games import Action, Input, Moment, Snapshot
from udpgame.games.game import AnyGame
from udpgame.protocol.messages import GoodbyeMessage, Welcome
from udpgame.protocol.serial import ahead_by
from udpgame.protocol.snapshots import Assembled, Assembler, NumberedTell
from udpgame.protocol.text import printable
from udpgame.protocol.wire import Rejected

RATE_VIEWS = 16
STATIC_TRIES = 2
"""After this many unanswered requests the server may have dropped that version, so the newest is fetched."""
UNDECODABLE_SECONDS = 2.0
"""A client gives up if no snapshot can be decoded for this long, because the codec must have a bug."""


class _Held(NamedTuple):
    """A snapshot that is not yet decoded, and the state of the player's commands when it came."""

    snapshot: Assembled
    ack: int
    pending: tuple[Action, ...]


class Views:
    """A snapshot waits for its version of the static data.

    A fetch is finished even if newer snapshots need another version. Otherwise data that changes faster
    than the round trip would never arrive, and there would be no view at all.
    """

    def __init__(self, game: AnyGame, welcome: Welcome, now: float) -> None:
        self._game = game
        self.decode = game.decode_untrusted
        self._welcome = welcome
        self._held: _Held | None = None
        """The newest for the version in `static`."""
        self._next: _Held | None = None
        """A newer one, for another version."""
        self.assembler = Assembler()
        self.names = Names()
        self.static = Static(0)
        self.newest: Moment[Any] | None = None
        self.newest_at = now
        self._times: deque[float] = deque(maxlen=RATE_VIEWS)
        self.score: float = 0
        self.tells_seen = 0
        self.codec_error: Exception | None = None
        """The last exception that the codec raised. Its snapshot was dropped."""
        self.codec_is_broken = False
        self._undecodable_since = math.inf

    def new_tells(self, tells: Iterable[NumberedTell]) -> Iterator[Told]:
        for number, text in tells:
            if ahead_by(number, self.tells_seen) == 1:
                self.tells_seen = number
                yield Told(printable(text.decode(errors="replace")))

    def add(self, snapshot: Assembled, ack: int, pending: tuple[Action, ...]) -> None:
        self._next = _Held(snapshot, ack, pending)
        if not self._held or snapshot.static_version in (0, self.static.version):
            self._hold_next()

    def take_ready(self, now: float) -> Moment[Any] | None:
        """The view of the snapshot that is held, unless it still waits for its static data."""
        held, static = self._held, self.static.data
        if held is None or static is None:
            return None
        self._hold_next()
        assembled, me = held.snapshot, self._welcome.id
        try:
            snapshot = Snapshot(assembled.tick, assembled.shared, assembled.private, static, spectator=not me)
            view = self.decode(snapshot)
            scores = self._game.codec.scores(view, me)
        except Exception as error:  # A game can fail in any way.
            self._note_codec_error(error, now)
            raise Rejected("malformed") from None
        self._undecodable_since = math.inf
        self.score = scores.get(me, self.score)
        self.names.need(scores)
        period, names = self._welcome.period, self.names.known
        self.newest = Moment(view, snapshot.tick, period, me, held.ack, held.pending, names, spectator=not me)
        self.newest_at = now
        self._times.append(now)
        return self.newest

    def lacks(self, ending: GoodbyeMessage) -> bool:
        """Whether the last snapshot or the last tell has yet to come."""
        tick = self.assembler.tick
        if ending.final_tick and (not tick or ahead_by(ending.final_tick, tick) > 0):
            return True
        return bool(ending.final_tell) and ahead_by(ending.final_tell, self.tells_seen) > 0

    @property
    def reduced_rate(self) -> float | None:
        """Views a second, if that is clearly fewer than the ticks. A lockstep game never shows every tick."""
        if self._game.input is Input.LOCKSTEP or not self._times or self._times[0] == self._times[-1]:
            return None
        rate = (len(self._times) - 1) / (self._times[-1] - self._times[0])
        return rate if rate < 0.9 / self._welcome.period else None

    @property
    def incomplete(self) -> bool:
        return bool(self.names.unknown) or self.static.data is None

    def requests(self, copies: int) -> Iterator[Message]:
        if self._next and self.static.unanswered >= STATIC_TRIES:
            self._hold_next()
        yield from self.names.requests()
        yield from self.static.requests(copies)

    def _note_codec_error(self, error: Exception, now: float) -> None:
        """Only a ValueError can mean that this one snapshot was malformed."""
        self.codec_error, self._undecodable_since = error, min(self._undecodable_since, now)
        if not isinstance(error, ValueError) or now - self._undecodable_since >= UNDECODABLE_SECONDS:
            self.codec_is_broken = True

    def _hold_next(self) -> None:
        self._held, self._next = self._next, None
        if self._held and (version := self._held.snapshot.static_version) != self.static.version:
            self.static = Static(version)
