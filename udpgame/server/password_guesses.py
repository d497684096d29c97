"""Wrong passwords of rooms are counted, reported and slowed, as wrong secrets are."""

from dataclasses import replace

from udpgame.protocol.handshake import Request
from udpgame.protocol.hosts import host_of
from udpgame.server.addresses import HostBuckets
from udpgame.server.events import Counters, Event, PasswordGuessed
from udpgame.server.hosting import WrongPassword
from udpgame.server.secret_check import GUESS_BURST, GUESSES_PER_SECOND

_TOO_MANY = "too many wrong passwords have come from your address; try again in a moment"


class PasswordGuesses:
    def __init__(self, address_scale: int, events: list[Event], counters: Counters) -> None:
        self._guesses = HostBuckets(GUESSES_PER_SECOND, GUESS_BURST * address_scale)
        self._events = events
        self._counters = counters

    def limit(self, request: Request, ip: str, now: float) -> Request:
        """Past the limit the password is dropped unchecked, so that the answer reveals nothing.

        Those who need none, such as a player who is coming back, still get in.
        """
        return replace(request, password="") if self._guesses.is_empty(host_of(ip), now) else request

    def on_refusal(self, request: Request, refusal: WrongPassword, ip: str, now: float) -> str:
        """Count it, and return what to tell the client. `request` is as the client sent it."""
        if not request.password:  # It is how a client finds out whether to ask for one.
            self._counters.rejections["refused"] += 1
        elif self._guesses.take(host_of(ip), now):
            self._counters.rejections["password"] += 1
            self._events.append(PasswordGuessed(ip, refusal.room))
        else:
            self._counters.rejections["guesses"] += 1
            return _TOO_MANY
        return str(refusal)
