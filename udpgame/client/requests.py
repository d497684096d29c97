"""What a client must ask for: names, static data and lists. Each is asked for again until it comes."""

import sys
from collections.abc import Collection, Iterator
from itertools import count, islice

from udpgame.client.events import Answer
from udpgame.protocol import requests
from udpgame.protocol.messages import Row
from udpgame.protocol.requests import Page, Query
from udpgame.protocol.wire import Kind, Rejected

Message = tuple[Kind, bytes]

NAMES_KEPT = 4096
STATIC_PARTS_ASKED = 8
MOST_ROWS = 100_000
"""The most rooms that a server can be set to hold. A list that goes on is cut there."""


class Names:
    def __init__(self, kept: int = NAMES_KEPT) -> None:
        """`kept` limits the names of players who have gone."""
        self._kept = kept
        self.known: dict[int, str] = {}
        self.unknown: list[int] = []

    def need(self, players: Collection[int]) -> None:
        if len(self.known) > self._kept + len(players):
            gone = [player for player in self.known if player not in players]
            for player in gone[: len(gone) - self._kept // 2]:
                del self.known[player]
        self.unknown = [player for player in players if player not in self.known and 0 <= player < 1 << 32]

    def requests(self) -> Iterator[Message]:
        if self.unknown:
            yield Kind.ASK_NAMES, requests.encode_ask_names(self.unknown)

    def receive_untrusted(self, body: bytes) -> bool:
        """Whether it held anything new."""
        names = dict(requests.decode_untrusted_names(body))
        # Interned, because one process may hold a thousand connections to one room.
        new = {player: sys.intern(names[player]) for player in self.unknown if player in names}
        self.known |= new
        self.unknown = [player for player in self.unknown if player not in new]
        return bool(new)


class Static:
    """One version of a game's static data."""

    def __init__(self, version: int) -> None:
        self.version = version
        self.data: bytes | None = None if version else b""
        """None until every part has come."""
        self.unanswered = 0
        """How many times in a row parts have been asked for, with none coming."""
        self._parts = 1
        self._pieces: dict[int, bytes] = {}
        self._asked: set[int] = set()

    def requests(self, copies: int) -> Iterator[Message]:
        """No view can be shown without this data, so a lone request is copied as often as loss calls for."""
        if self.data is None:
            self.unanswered += 1
            missing = (part for part in range(self._parts) if part not in self._pieces)
            self._asked = set(islice(missing, STATIC_PARTS_ASKED))
            for part in sorted(self._asked) * (1 + copies if len(self._asked) == 1 else 1):
                yield Kind.ASK_STATIC, requests.encode_ask_static(self.version, part)

    def receive_untrusted(self, body: bytes) -> bool:
        """Whether it was the last of the parts asked for."""
        version, part, parts, piece = requests.decode_untrusted_static(body)
        if version != self.version or self.data is not None or part in self._pieces:
            return False
        if self._pieces and parts != self._parts:
            raise Rejected("malformed")
        self._parts, self._pieces[part], self.unanswered = parts, piece, 0
        if len(self._pieces) == parts:
            self.data = b"".join(self._pieces.pop(index) for index in range(parts))
        self._asked.discard(part)
        return not self._asked


class Queries:
    """Lists, fetched a page at a time."""

    def __init__(self) -> None:
        self._ids = count(1)
        self._open: dict[int, tuple[Query, list[Row]]] = {}
        self.answers: list[Answer] = []
        """Those that are complete, for the owner to take."""

    def add(self, name: str, of: str) -> int:
        id = next(self._ids)
        self._open[id] = Query(id, name, of[:100]), []
        return id

    def cancel(self, id: int) -> None:
        self._open.pop(id, None)

    def requests(self) -> Iterator[Message]:
        return ((Kind.QUERY, query.encode()) for query, _ in self._open.values())

    def receive_untrusted(self, body: bytes) -> bool:
        """Whether there is now a next page to ask for."""
        page = Page.decode_untrusted(body)
        if page.id not in self._open or page.after != self._open[page.id][0].after:
            return False
        query, rows = self._open.pop(page.id)
        rows += page.rows
        if query.after < page.next < 1 << 32 and len(rows) < MOST_ROWS:
            self._open[page.id] = query._replace(after=page.next), rows
            return True
        self.answers.append(Answer(page.id, tuple(rows)))
        return False
