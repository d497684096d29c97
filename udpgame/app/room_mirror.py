"""The client's copy of its room's state. It outlives each connection, because every new life is a new one."""

from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from dataclasses import replace

from udpgame.client.connection import Connection
from udpgame.protocol.messages import Row
from udpgame.protocol.room_state import (
    READY,
    HostRequest,
    Phase,
    RoomState,
    RoomStateDecoder,
    Standing,
    Status,
)
from udpgame.protocol.wire import Rejected


class RoomMirror:
    def __init__(self) -> None:
        self.state: RoomState | None = None
        """None until the server sends it, which one from before matches never does."""
        self._connection: Connection | None = None
        self._unsent: list[HostRequest] = []

    @property
    def match(self) -> RoomState | None:
        return self.state if self.state and self.state.phase is not Phase.NO_MATCH else None

    @property
    def is_host(self) -> bool:
        return bool(self.state and self.state.is_host)

    async def follow(self, connection: Connection) -> AsyncIterator[tuple[RoomState, RoomState]]:
        """Yields each new state, after the one that it replaces."""
        self._connection, decoder = connection, RoomStateDecoder()
        if self.state and self.state.status is Status.READY:
            connection.messages.send(READY)
        self.request(())
        async for message in connection.messages.receive(*decoder.KINDS):
            with suppress(Rejected):
                if state := decoder.add_untrusted(message):
                    previous, self.state = self.state or RoomState(), state
                    yield previous, state

    def set_ready(self) -> None:
        if self._connection and self.match and self.match.status is Status.WAITING:
            self._connection.messages.send(READY)

    def request(self, requests: Sequence[HostRequest]) -> None:
        """If the connection has ended, as when the host was shot meanwhile, they go on the next."""
        connection = self._connection
        waiting = [*self._unsent, *requests]
        self._unsent = [
            each for each in waiting if not (connection and connection.messages.send(each.encode()))
        ]

    def take_final_scores(self, tally: Sequence[Row]) -> None:
        """The tally in a goodbye is newer than the last state."""
        if not self.state or self.match:
            return
        rows = {row.label: row for row in self.state.standings}
        for row in tally:
            label, score = row.get("name"), row.get("score")
            if isinstance(label, str) and isinstance(score, int | float):
                rows[label] = rows.get(label, Standing(label, 0, 0, 0, Status.PLAYING))._replace(score=score)
        self.state = replace(self.state, standings=tuple(sorted(rows.values(), key=lambda row: -row.score)))
