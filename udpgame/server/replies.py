"""Answers to what a client asks for: names, static data, and the lobby's lists."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice

from udpgame.games.registry import game_names
from udpgame.protocol import requests
from udpgame.protocol.messages import Row, rows_that_fit
from udpgame.protocol.requests import Page, Query
from udpgame.protocol.server_delivery import REPLY_BACKLOG_SECONDS
from udpgame.protocol.wire import Kind, Rejected
from udpgame.server.addresses import HostBuckets
from udpgame.server.connection import Connection
from udpgame.server.events import RoomRecord
from udpgame.server.room import Room
from udpgame.server.rooms import Rooms
from udpgame.server.tally import Tally

HighScores = Callable[[str], Sequence[Row]]
"""A game's best scores, as rows of name and score. It is called on the tick's thread, and must not wait."""
Replays = Callable[[], Sequence[Row]]
"""The finished replays that anybody may watch. It must not wait either."""

ROWS_PER_ANSWER = 32
PEOPLE_LISTED = 8
FIRST_STORED = 1 << 31
"""Added to a stored room's number, so that it is listed after every open room."""
ANSWERS_PER_HOST = 500
"""A second, and in a burst, of lists and of names: both are expensive, and a host has many connections."""


class Replies:
    def __init__(self, rooms: Rooms, high_scores: HighScores, replays: Replays) -> None:
        self._rooms = rooms
        self._high_scores = high_scores
        self._replays = replays
        self._limits: dict[int, HostBuckets] = {
            kind: HostBuckets(ANSWERS_PER_HOST, ANSWERS_PER_HOST) for kind in (Kind.QUERY, Kind.ASK_NAMES)
        }

    def answer_untrusted(self, connection: Connection, kind: int, body: bytes, now: float) -> None:
        if kind not in (Kind.QUERY, Kind.ASK_NAMES, Kind.ASK_STATIC):
            raise Rejected("kind")
        if not (connection.delivery.has_room(now, REPLY_BACKLOG_SECONDS) and connection.replies.take(now)):
            raise Rejected("rate")
        if (limit := self._limits.get(kind)) and not limit.take(connection.host, now):
            raise Rejected("rate")
        if kind == Kind.QUERY:
            connection.send(Kind.ANSWER, self._page(Query.decode_untrusted(body), now).encode(), now)
        elif not (room := self._rooms.room_of(connection)):
            raise Rejected("kind")
        elif kind == Kind.ASK_NAMES:
            roster, players = room.simulation.roster, requests.decode_untrusted_ask_names(body)
            connection.send(Kind.NAMES, requests.encode_names((id, roster.name(id)) for id in players), now)
        else:
            version, part = requests.decode_untrusted_ask_static(body)
            data = room.broadcaster.static(version, spectator=not connection.player)
            if data is not None and (reply := requests.encode_static(version, part, data)):
                connection.send(Kind.STATIC, reply, now)

    def _page(self, query: Query, now: float) -> Page:
        """One page of a list. Its cursor stays valid while rooms come and go."""
        numbered = list(islice(self._list(query.list, query.of, query.after, now), ROWS_PER_ANSWER + 1))
        rows = rows_that_fit(row for _, row in numbered[:ROWS_PER_ANSWER])
        following = numbered[len(rows) - 1][0] if 0 < len(rows) < len(numbered) else 0
        return Page(query.id, query.after, rows, following)

    def _list(self, name: str, of: str, after: int, now: float) -> Iterator[tuple[int, Row]]:
        if name == "rooms":
            rooms, stored = self._rooms.numbers.items(), self._rooms.stored.listed(now)
            return chain(
                ((number, _describe(room)) for room, number in rooms if number > after),
                (
                    (FIRST_STORED + n, _describe_stored(room))
                    for n, room in stored
                    if FIRST_STORED + n > after
                ),
            )
        if name == "people":
            rooms = self._rooms.numbers.items()
            return ((number, _people_in(room)) for room, number in rooms if number > after and not room.empty)
        rows: Iterable[Row] = ()
        if name == "games":
            rows = self._games()
        elif name == "replays":
            rows = self._replays()
        elif name == "scores":
            rows = self._high_scores(of)
        elif name == "tally" and (room := self._rooms.get(of)):
            rows = room.tally_rows()
        elif name == "tally" and (record := self._rooms.stored.get(of, now)):
            rows = Tally(record.totals).rows()
        return islice(enumerate(rows, 1), after, None)

    def _games(self) -> Iterator[Row]:
        for name in game_names():
            try:
                yield {"name": name, "summary": self._rooms.find_game(name).summary[:100]}
            except ValueError:
                continue  # It does not load, so nobody can play it.


def _people_in(room: Room) -> Row:
    """Only the first few of each, so that a row always fits in a datagram."""
    players = list(map(room.simulation.roster.name, islice(room.players, PEOPLE_LISTED)))
    spectators = islice(room.spectators.values(), PEOPLE_LISTED - len(players))
    return {
        "room": room.name,
        "players": players,
        "spectators": [each.label for each in spectators],
    }


def _describe_stored(room: RoomRecord) -> Row:
    return {"name": room.name, "game": room.game, "players": 0, "bots": 0, "spectators": 0}


def _describe(room: Room) -> Row:
    return {
        "name": room.name,
        "game": room.game.name,
        "players": len(room.players),
        "bots": len(room.simulation.bots.players),
        "spectators": len(room.spectators),
    }
