"""What a client must ask for: names, static data and lists. Each is asked for again until it comes."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import count, islice

from udpgame.client.events import Answer
from udpgame.protocol import messages
from udpgame.protocol.messages import MAX_NAMES_ASKED, MAX_STATIC_PARTS, NUMBER, Row
from udpgame.protocol.wire import Kind, Rejected, decode_untrusted_json, encode_json, field

Ask = tuple[Kind, bytes]

NAMES_KEPT = 4096
STATIC_PARTS_ASKED = 8
MOST_ROWS = 100_000
"""The most rooms that a server can be set to hold. A list that goes on is cut there."""


class Names:
    def __init__(self) -> None:
        self.known: dict[int, str] = {}
        self.unknown: list[int] = []

    def need(self, players: Collection[int]) -> None:
        if len(self.known) > NAMES_KEPT + len(players):
            for player in list(islice((id for id in self.known if id not in players), NAMES_KEPT // 2)):
                del self.known[player]
        self.unknown = [player for player in players if player not in self.known and 0 <= player < 1 << 32]

    def asks(self) -> Iterator[Ask]:
        if self.unknown:
            yield Kind.ASK_NAMES, b"".join(map(NUMBER.pack, self.unknown[:MAX_NAMES_ASKED]))

    def receive_untrusted(self, body: bytes) -> bool:
        """Whether it held anything new."""
        wanted = set(self.unknown)
        new = {player: name for player, name in messages.decode_untrusted_names(body) if player in wanted}
        self.known |= new
        self.unknown = [player for player in self.unknown if player not in new]
        return bool(new)


class Static:
    def __init__(self) -> None:
        self._version = 0
        self.data: bytes | None = b""
        """None while the version that is needed has not all come."""
        self._parts = 1
        self._pieces: dict[int, bytes] = {}
        self._asked: set[int] = set()

    def need(self, version: int) -> None:
        if version != self._version:
            self._version, self._parts, self._pieces = version, 1, {}
            self.data = None if version else b""

    def asks(self) -> Iterator[Ask]:
        if self.data is None:
            missing = (part for part in range(self._parts) if part not in self._pieces)
            self._asked = set(islice(missing, STATIC_PARTS_ASKED))
            for part in sorted(self._asked):
                yield Kind.ASK_STATIC, messages.ASK_STATIC.pack(self._version, part)

    def receive_untrusted(self, body: bytes) -> bool:
        """Whether it was the last of the parts asked for."""
        version, part, parts = messages.STATIC.unpack_from(body)
        if version != self._version or self.data is not None or part in self._pieces:
            return False
        if not part < parts <= MAX_STATIC_PARTS or (self._pieces and parts != self._parts):
            raise Rejected("malformed")
        self._parts, self._pieces[part] = parts, body[messages.STATIC.size :]
        if len(self._pieces) == parts:
            self.data = b"".join(self._pieces.pop(index) for index in range(parts))
        self._asked.discard(part)
        return not self._asked


@dataclass
class _Query:
    list: str
    of: str
    after: int = 0
    rows: tuple[Row, ...] = ()


class Queries:
    def __init__(self) -> None:
        self._ids = count(1)
        self._open: dict[int, _Query] = {}

    def add(self, name: str, of: str) -> int:
        self._open[id := next(self._ids)] = _Query(name, of[:100])
        return id

    def cancel(self, id: int) -> None:
        self._open.pop(id, None)

    def asks(self) -> Iterator[Ask]:
        for id, query in self._open.items():
            yield (
                Kind.QUERY,
                encode_json({"id": id, "list": query.list, "of": query.of, "after": query.after}),
            )

    def receive_untrusted(self, body: bytes) -> Answer | bool:
        """The whole answer after its last page; before that, whether this page was the one awaited."""
        page = decode_untrusted_json(body)
        id, following = field(page, "id", 0), field(page, "next", 0)
        query = self._open.get(id)
        if query is None or field(page, "after", 0) != query.after:
            return False
        query.rows += messages.untrusted_rows(page, "rows")
        if query.after < following < 1 << 32 and len(query.rows) < MOST_ROWS:
            query.after = following
            return True
        return Answer(id, self._open.pop(id).rows)
