"""From a snapshot's parts to a view of the game, which is never older than the one before."""

from typing import Any

from udpgame.client.events import Told
from udpgame.client.fetches import Names, Static
from udpgame.games import Action, Moment, Snapshot
from udpgame.games.game import AnyGame
from udpgame.protocol.messages import Welcome
from udpgame.protocol.serial import ahead_by
from udpgame.protocol.snapshots import Assembled
from udpgame.protocol.text import printable
from udpgame.protocol.wire import Rejected


class Views:
    def __init__(self, game: AnyGame, welcome: Welcome) -> None:
        self._game = game
        self._welcome = welcome
        self._undecoded: Assembled | None = None
        self.names = Names()
        self.static = Static()
        self.newest: Moment[Any] | None = None
        self.score: float = 0
        self.tells_seen = 0

    def add(self, snapshot: Assembled) -> list[Told]:
        """Hold it for `decode`, and return those of its tells that are new."""
        self._undecoded = snapshot
        self.static.need(snapshot.static_version)
        told = []
        for number, text in snapshot.tells:
            if ahead_by(number, self.tells_seen) == 1:
                self.tells_seen = number
                told.append(Told(printable(text.decode(errors="replace"))))
        return told

    def decode(self, ack: int, pending: tuple[Action, ...]) -> Moment[Any] | None:
        """The view of the snapshot that is held, unless it still waits for its static data."""
        if self._undecoded is None or self.static.data is None:
            return None
        held, self._undecoded = self._undecoded, None
        me, period = self._welcome.id, self._welcome.period
        try:
            snapshot = Snapshot(held.tick, held.shared, held.private, self.static.data, spectator=not me)
            view = self._game.decode_untrusted(snapshot)
        except ValueError:
            raise Rejected("malformed") from None
        scores = self._game.codec.scores(view, me)
        self.score = scores.get(me, self.score)
        self.names.need(scores)
        self.newest = Moment(view, held.tick, period, me, ack, pending, self.names.known, spectator=not me)
        return self.newest
