"""Answers to what a client asks for: names, static data, and the lobby's lists."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from udpgame.games.registry import game_names
from udpgame.protocol import messages
from udpgame.protocol.messages import MAX_NAMES_ASKED, NUMBER, STATIC_PIECE_SIZE, Row
from udpgame.protocol.wire import Kind, Rejected, decode_untrusted_json, encode_json, field
from udpgame.server.connection import Connection
from udpgame.server.hosts import HostPace
from udpgame.server.room import Room
from udpgame.server.rooms import Rooms

HighScores = Callable[[str], Sequence[Row]]
"""A game's best scores, as rows of name and score. It is called on the tick's thread, and must not wait."""

ROWS_PER_ANSWER = 32
ANSWERS_PER_HOST = 500
"""A second, and in a burst, of lists and of names: both are dear, and a host may ask on many connections."""


class Replies:
    def __init__(self, rooms: Rooms, high_scores: HighScores) -> None:
        self._rooms = rooms
        self._high_scores = high_scores
        self._paces: dict[int, HostPace] = {
            kind: HostPace(ANSWERS_PER_HOST, ANSWERS_PER_HOST) for kind in (Kind.QUERY, Kind.ASK_NAMES)
        }

    def answer_untrusted(self, connection: Connection, kind: int, body: bytes, now: float) -> None:
        if kind not in (Kind.QUERY, Kind.ASK_NAMES, Kind.ASK_STATIC):
            raise Rejected("kind")
        if not connection.may_reply(now):
            raise Rejected("rate")
        if (pace := self._paces.get(kind)) and not pace.admits(connection.host, now):
            raise Rejected("rate")
        if kind == Kind.QUERY:
            connection.send(Kind.ANSWER, self._answer(body), now)
        elif not (room := connection.room):
            raise Rejected("kind")
        elif kind == Kind.ASK_NAMES:
            players = islice(NUMBER.iter_unpack(body), MAX_NAMES_ASKED)
            names = ((player, room.roster.name(player)) for (player,) in players)
            connection.send(Kind.NAMES, messages.encode_names(names), now)
        else:
            self._send_static(connection, room, body, now)

    def _send_static(self, connection: Connection, room: Room, body: bytes, now: float) -> None:
        version, part = messages.ASK_STATIC.unpack(body)
        with self._rooms.contained(room, now):
            if (static := room.static(version, spectator=not connection.player)) is not None:
                parts = max(1, -(-len(static) // STATIC_PIECE_SIZE))
                piece = static[part * STATIC_PIECE_SIZE : (part + 1) * STATIC_PIECE_SIZE]
                if part < parts:
                    connection.send(Kind.STATIC, messages.STATIC.pack(version, part, parts) + piece, now)

    def _answer(self, body: bytes) -> bytes:
        """One page of a list. Its cursor holds good while rooms come and go."""
        query = decode_untrusted_json(body)
        id, after = field(query, "id", 0), field(query, "after", 0)
        if not (0 <= id < 1 << 32 and 0 <= after < 1 << 32):
            raise Rejected("malformed")
        numbered = self._list(field(query, "list", ""), field(query, "of", ""), after)
        page = list(islice(numbered, ROWS_PER_ANSWER + 1))
        rows = messages.rows_that_fit(row for _, row in page[:ROWS_PER_ANSWER])
        following = page[len(rows) - 1][0] if 0 < len(rows) < len(page) else 0
        return encode_json({"id": id, "after": after, "rows": rows, "next": following})

    def _list(self, name: str, of: str, after: int) -> Iterator[tuple[int, Row]]:
        if name == "rooms":
            return (
                (number, _describe(room)) for room, number in self._rooms.numbers.items() if number > after
            )
        rows: Iterable[Row] = ()
        if name == "games":
            rows = self._games()
        elif name == "scores":
            rows = self._high_scores(of)
        elif name == "tally" and (room := self._rooms.get(of)):
            rows = room.roster.tally()
        return islice(enumerate(rows, 1), after, None)

    def _games(self) -> Iterator[Row]:
        for name in game_names():
            try:
                yield {"name": name, "summary": self._rooms.find_game(name).summary[:100]}
            except ValueError:
                continue  # It does not load, so nobody can play it.


def _describe(room: Room) -> Row:
    return {
        "name": room.name,
        "game": room.game.name,
        "players": len(room.players),
        "bots": len(room.fillers.players),
        "spectators": len(room.spectators),
    }
