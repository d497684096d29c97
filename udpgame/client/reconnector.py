"""A client that joins again when its connection is lost. Like `Client`, it has no socket and no clock.

A server that has restarted cannot tell its old clients so: it has lost their keys, and anyone could forge
an unsigned message. So after a short silence this starts a new handshake *beside* the old connection. A
server that still has the old one refuses the new one, so a short outage costs nothing.
"""

import math
import secrets
from collections.abc import Callable
from dataclasses import replace
from enum import Enum, auto
from random import Random

from udpgame.client.core import Client
from udpgame.client.events import Answer, ConnectError, Event, Paused, Reconnected, Reconnecting
from udpgame.games import Action
from udpgame.protocol.channel import connection_of
from udpgame.protocol.handshake import Request, Role
from udpgame.protocol.messages import SHUTTING_DOWN_TEXT, Goodbye, Welcome, forbids_rejoining
from udpgame.protocol.reliable import Message
from udpgame.protocol.resumption import BANNED, STILL_CONNECTED, WRONG_SECRET
from udpgame.protocol.wire import is_signed

SILENCE_SECONDS = 1.2
"""Two heartbeats in a row are missing by then."""
HELLO_SECONDS = (0.2, 1.25)
"""The shortest and longest wait for a silent server. The longest keeps a return to play within 3 s."""
REFUSED_SECONDS = (0.5, 8.0)
"""The same after a refusal. At the longest, 64 clients use under half of the joins that an address has."""
SHUT_DOWN_TEXT = "the server has shut down"


class State(Enum):
    CONNECTED = auto()
    """Or still making the first connection, which is not retried."""
    PROBING = auto()
    """The connection is silent, and a handshake runs beside it."""
    REJOINING = auto()
    """The connection has ended, and handshakes follow one another."""
    PAUSED = auto()
    """It has no player, and waits for `resume`."""
    ENDED = auto()


class Reconnector:
    """It is driven as a `Client` is. `client` is the newest that was welcomed, and holds the views.

    A player who has been away for `pause_after` seconds is not put back into play until `resume`.
    """

    def __init__(
        self,
        request: Request,
        now: float,
        make_client: Callable[[Request, float], Client],
        pause_after: float = math.inf,
        random: Random | None = None,
    ) -> None:
        self.outbox: list[bytes] = []
        self.events: list[Event] = []
        self.state = State.CONNECTED
        self.goodbye: Goodbye | None = None
        self._request = replace(request, resume_token=secrets.token_hex(16), attempt=1)
        """The one with which `client` joined."""
        self._make_client = make_client
        self._pause_after = pause_after if request.role == Role.PLAY else math.inf
        self._random = random or Random()
        self.client = make_client(self._request, now)
        self._next: Client | None = None
        self._next_request = self._request
        self._retry_at = math.inf
        self._trying_since = self._resumed_at = now
        self._refused_since = math.inf
        self._leaving = False
        self._previous: Goodbye | None = None
        """How `client` ended."""
        self._queries: dict[int, tuple[str, str, int]] = {}
        """By the id that the caller was given: the list, what it is of, and its id in `client`."""
        self._last_query = 0

    @property
    def deadline(self) -> float:
        following = self._next.deadline if self._next else self._retry_at
        return min(self.client.deadline, following, self._probe_at)

    def advance(self, now: float) -> None:
        if now >= self.client.deadline:
            self.client.advance(now)
            self._collect(now)
        if now >= self._probe_at:
            self._start_trying(State.PROBING, now)
        if not self._next and now >= self._retry_at:
            self._start_handshake(now)
        if (following := self._next) and now >= following.deadline:
            following.advance(now)
            if not following.handshake.challenged:
                following.handshake.deadline = now + self._back_off(now - self._trying_since, *HELLO_SECONDS)
            self._collect(now)

    def receive(self, datagram: bytes, now: float, waited: float = 0) -> None:
        client = self.client
        if not self._next or (
            is_signed(datagram) and connection_of(datagram) == client.transport.channel.connection
        ):
            client.receive(datagram, now, waited)
        elif waited < SILENCE_SECONDS:  # An older welcome may be to a connection that has timed out.
            self._next.receive(datagram, now)
        if self.state is State.PROBING and now - client.transport.heard_at < SILENCE_SECONDS / 2:
            self._stop_trying(State.CONNECTED)
        self._collect(now)

    def act(self, action: Action, now: float) -> int:
        number = self.client.act(action, now)
        self._collect(now)
        return number

    def ask(self, name: str, of: str, now: float) -> int:
        """As `Client.ask`. A question that is still open is asked again on the next connection."""
        self._last_query += 1
        self._queries[self._last_query] = name, of, self.client.ask(name, of, now)
        return self._last_query

    def cancel(self, query: int) -> None:
        if asked := self._queries.pop(query, None):
            self.client.cancel(asked[2])

    def send_message(self, message: Message, now: float) -> bool:
        return self.client.send_message(message, now)

    def leave(self, now: float) -> None:
        self._leaving = True
        self._stop_trying(State.ENDED if self.goodbye else State.CONNECTED)
        self.client.leave(now)
        self._collect(now)
        if self._previous and not self.goodbye:
            self._end(self._previous)

    def give_up(self) -> None:
        self.client.give_up()
        if (goodbye := self._previous or self.client.goodbye) and not self.goodbye:
            self._end(goodbye)

    def pause(self, now: float) -> None:
        """Leave the game with the score, but keep the means to return."""
        if self.state not in (State.PAUSED, State.ENDED) and self.client.welcomed and not self._leaving:
            self._stop_trying(State.PAUSED)
            if self._previous:
                self.events.append(Paused(self._previous))
            self.client.leave(now)
            self._collect(now)

    def resume(self, now: float) -> None:
        if self.state is State.PAUSED:
            self.client.give_up()
            self._collect(now)
            self._resumed_at = now
            self._start_trying(State.REJOINING, now)
            self.events.append(Reconnecting())

    @property
    def _probe_at(self) -> float:
        # A server that does not know about resuming would make a second player of the new handshake.
        if self.state is State.CONNECTED and self.client.handshake.resume and not self._leaving:
            return self.client.transport.heard_at + SILENCE_SECONDS if self.client.welcomed else math.inf
        return math.inf

    def _start_trying(self, state: State, now: float) -> None:
        self.state, self._next = state, None
        self._trying_since, self._retry_at, self._refused_since = now, now, math.inf

    def _stop_trying(self, state: State) -> None:
        self.state, self._next, self._retry_at = state, None, math.inf

    def _start_handshake(self, now: float) -> None:
        welcome, request = self.client.welcome, self._request
        self._next_request = replace(
            request,
            attempt=self._next_request.attempt + 1,
            previous=request.attempt,
            replace=self.state is State.REJOINING,
            game=welcome.game,
            previous_room=welcome.room,
        )
        # A connection without a player shows that the server is there, and learns the last score.
        if now - max(self.client.transport.heard_at, self._resumed_at) >= self._pause_after:
            self._next_request = replace(self._next_request, role=Role.BROWSE)
        self._next, self._retry_at = self._make_client(self._next_request, now), math.inf

    def _back_off(self, elapsed: float, shortest: float, longest: float) -> float:
        """Each wait is about a quarter longer than the last. Jitter spreads out clients that fail at once."""
        return min(max(elapsed / 4, shortest), longest) * self._random.uniform(0.7, 1)

    def _collect(self, now: float) -> None:
        """Take what the two clients have produced, and act on their events."""
        for client, handle in ((self.client, self._on_event), (self._next, self._on_next_event)):
            if client:
                self.outbox += client.outbox
                client.outbox.clear()
                while client.events:
                    handle(client.events.pop(0), now)

    def _on_event(self, event: Event, now: float) -> None:
        if isinstance(event, Answer):
            for query in [query for query, asked in self._queries.items() if asked[2] == event.query]:
                del self._queries[query]
                self.events.append(Answer(query, event.rows))
        elif not isinstance(event, Goodbye):
            self.events.append(event)
        elif self.state is State.ENDED:
            return
        elif self._leaving or event.reason in ("killed", "finished") or forbids_rejoining(event):
            self._end(event)
        elif self.state is State.PAUSED:
            self._previous = event
            self.events.append(Paused(event))
        else:
            self._previous = event
            self._start_trying(State.REJOINING, now)
            self.events.append(Reconnecting(SHUT_DOWN_TEXT if event.reason == "shutdown" else ""))

    def _on_next_event(self, event: Event, now: float) -> None:
        if self.state is State.PAUSED:
            return
        if isinstance(event, Welcome):
            self._on_welcome(event, now)
        elif isinstance(event, ConnectError) and event.code == "silence":
            self._next, self._retry_at, self._refused_since = None, now, math.inf
        elif isinstance(event, ConnectError) and self._is_final(event):
            self.client.give_up()
            self._end(Goodbye("shutdown", self.client.views.score if self.client.views else 0, str(event)))
        elif isinstance(event, ConnectError):
            # What caused any other refusal may pass.
            self._refused_since = min(self._refused_since, now)
            self._next = None
            self._retry_at = now + self._back_off(now - self._refused_since, *REFUSED_SECONDS)
            if str(event) == SHUTTING_DOWN_TEXT:
                # The last reason stays on screen, so it must still be true once the server has stopped.
                self.events.append(Reconnecting(SHUT_DOWN_TEXT))
            elif event.code != STILL_CONNECTED:
                self.events.append(Reconnecting(str(event)))

    def _is_final(self, error: ConnectError) -> bool:
        """The server's game has been upgraded, its secret has changed, or this client is banned.

        A refusal is not signed, so it is never allowed to end a connection that may still be good.
        """
        return error.code == "game" or (
            error.code in (BANNED, WRONG_SECRET) and self.state is State.REJOINING
        )

    def _on_welcome(self, welcome: Welcome, now: float) -> None:
        following, old = self._next, self.client
        assert following
        old.give_up()
        old.events.clear()
        resume = following.handshake.resume
        previous = (resume and resume.previous) or self._previous or old.goodbye
        assert previous
        if forbids_rejoining(previous):  # That goodbye was lost, and this connection only brings it.
            following.leave(now)
            self.outbox += following.outbox
            self._end(previous)
            return
        if self._next_request.role != self._request.role:
            self.state, self._previous = State.PAUSED, previous
            following.leave(now)
            self.events.append(Paused(previous))
            return
        self.client, self._request, self._previous = following, self._next_request, None
        self._stop_trying(State.CONNECTED)
        for query, (name, of, _) in self._queries.items():
            self._queries[query] = name, of, following.ask(name, of, now)
        self.events.append(Reconnected(welcome, previous))

    def _end(self, goodbye: Goodbye) -> None:
        if self._leaving and goodbye.reason == "timeout" and not goodbye.link_lost:
            goodbye = replace(goodbye, reason="left", detail="")
        self._stop_trying(State.ENDED)
        self.goodbye = goodbye
        self.events.append(goodbye)
