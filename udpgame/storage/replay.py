"""Reading a replay: the file is untrusted, and memory does not grow with its length."""

import json
import os
import struct
import zlib
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

from udpgame.games import Moment, Snapshot
from udpgame.games.registry import find_game, parse_period
from udpgame.protocol.text import printable
from udpgame.storage import replay_format as layout
from udpgame.storage.replay_format import (
    BLOCK,
    MAX_BLOCK_BYTES,
    PREAMBLE,
    RECORD,
    ROUND,
    SNAPSHOT,
    Header,
    Kind,
)

MAX_SEEK_POINTS = 1024
MAX_ROUNDS = 10_000
_HEADER_BYTES = 2048
_OPENING_BYTES = 512
"""Enough compressed data for a block's first record, with the code tables that come before it."""
_MALFORMED = (ValueError, TypeError, LookupError, AttributeError, RecursionError, struct.error, zlib.error)


class ReplayError(ValueError):
    """The message is one line, which names the file and what is wrong with it."""


class Round(NamedTuple):
    """It includes up to 2 s after its play, in which the game shows the result."""

    number: int
    first_tick: int
    last_tick: int


class _Block(NamedTuple):
    first_tick: int
    last_tick: int
    offset: int
    end: int

    @property
    def empty(self) -> bool:
        return self.end == self.offset + layout.HEAD_SIZE


class Replay:
    """An open replay. Damage is reported when it is reached, so all that comes before it can be watched."""

    def __init__(self, path: str | Path) -> None:
        self._name = printable(self._name_for(path))
        self.first_tick = self.last_tick = 0
        self.complete = False
        """False while the room is still being recorded, and if its server was killed."""
        self._seek_points: list[_Block] = []
        with ExitStack() as undo, self._reporting_errors("in its header"):
            if os.path.exists(path) and not os.path.isfile(path):
                raise ReplayError(f"{self._name} is not a file; give a .replay file")
            self._file = undo.enter_context(open(path, "rb"))
            self._size = os.fstat(self._file.fileno()).st_size
            self.header, start = self._read_header()
            try:
                self.game = find_game(self.header.game)
            except ValueError as error:
                raise ReplayError(f"{self._name} cannot be played: {error}") from None
            if self.header.codec != (known := self.game.codec.version):
                raise ReplayError(
                    f"{self._name} holds version {self.header.codec} of {self.game.name}'s snapshots, and "
                    f"this is version {known}; play it with the release that recorded it"
                )
            self._index_blocks(start)
            undo.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    @cached_property
    def rounds(self) -> tuple[Round, ...]:
        """In order, as far as the file is undamaged. Empty if the game, or the recording, marks none."""
        rounds: list[Round] = []
        with suppress(OSError, *_MALFORMED):
            for block in self._blocks(self._seek_points[0].offset):
                if block.empty or len(rounds) == MAX_ROUNDS:
                    break
                if not (number := self._round_of(block)):
                    continue
                if rounds and rounds[-1].number == number:
                    rounds[-1] = rounds[-1]._replace(last_tick=block.last_tick)
                else:
                    rounds.append(Round(number, block.first_tick, block.last_tick))
        return tuple(rounds)

    def moments(self, start: int = 0) -> Iterator[Moment[Any]]:
        """What a spectator saw, from the first tick that is not before `start`. To seek, call it again."""
        earlier = bisect_right(self._seek_points, start, key=lambda block: block.first_tick)
        point = self._seek_points[max(0, earlier - 1)]
        blocks, reached = self._blocks(point.offset), point.first_tick - 1
        while True:
            with self._reporting_errors(f"after tick {reached}" if reached > 0 else "at its start"):
                if (block := next(blocks, None)) is None or block.empty:
                    return
                if block.last_tick >= start:
                    yield from self._play(block, start)
            reached = block.last_tick

    def _name_for(self, path: str | Path) -> str:
        """What to call the file in errors."""
        return str(path)

    def _play(self, block: _Block, start: int) -> Iterator[Moment[Any]]:
        names: Mapping[int, str] = {}
        static, previous = b"", block.first_tick - 1
        for kind, body in _records(self._content(block)):
            if kind == Kind.NAMES:
                names = {int(player): printable(name) for player, name in json.loads(body).items()}
            elif kind == Kind.STATIC:
                static = body
            elif kind == Kind.SNAPSHOT:
                tick, length = SNAPSHOT.unpack_from(body)
                split = SNAPSHOT.size + length
                if not previous < tick <= block.last_tick or split > len(body):
                    raise ValueError("a snapshot out of place")
                previous = tick
                if tick >= start:
                    snapshot = Snapshot(
                        tick, body[SNAPSHOT.size : split], body[split:], static, spectator=True
                    )
                    view = self.game.decode_untrusted(snapshot)
                    yield Moment(view, tick, self.header.period, 0, names=names, spectator=True)

    def _round_of(self, block: _Block) -> int:
        start = block.offset + layout.HEAD_SIZE
        packed = os.pread(self._file.fileno(), min(block.end - start, _OPENING_BYTES), start)
        opening = zlib.decompressobj().decompress(packed, RECORD.size + ROUND.size)
        is_round = opening.startswith(RECORD.pack(Kind.ROUND, ROUND.size))
        return int(ROUND.unpack_from(opening, RECORD.size)[0]) if is_round else 0

    def _read_header(self) -> tuple[Header, int]:
        preamble = self._file.read(PREAMBLE.size)
        if not preamble.startswith(layout.MAGIC):
            what = "not a udpgame replay" if preamble else "empty"
            raise ReplayError(f"{self._name} is {what}; give a file that gameserver379 --record wrote")
        if (version := PREAMBLE.unpack(preamble)[1]) != layout.VERSION:
            raise ReplayError(f"{self._name} is a replay of version {version}; upgrade udpgame to play it")
        if (block := next(self._blocks(PREAMBLE.size), None)) is None:
            raise ValueError("cut off")
        return _header_of(json.loads(self._content(block))), block.end

    def _index_blocks(self, offset: int) -> None:
        """Find the last tick and the seek points. When there are too many, every second one is dropped."""
        stride = 1
        try:
            for number, block in enumerate(self._blocks(offset)):
                self.complete = block.empty
                if block.empty:
                    break
                self.last_tick = block.last_tick
                if number % stride == 0:
                    self._seek_points.append(block)
                if len(self._seek_points) > MAX_SEEK_POINTS:
                    del self._seek_points[1::2]
                    stride *= 2
        except ValueError:
            if not self._seek_points:
                raise
        if not self._seek_points:
            raise ReplayError(f"{self._name} is cut off before its first snapshot; copy it again, whole")
        self.first_tick = self._seek_points[0].first_tick

    def _blocks(self, offset: int) -> Iterator[_Block]:
        """Each whole block from `offset` on. ValueError if one is damaged."""
        previous = -1
        while offset + layout.HEAD_SIZE <= self._size:
            head = os.pread(self._file.fileno(), layout.HEAD_SIZE, offset)
            fields = head[: BLOCK.size]
            if layout.checksum(fields) != head[BLOCK.size :]:
                raise ValueError("a wrong checksum")
            first_tick, last_tick, length = BLOCK.unpack(fields)
            if length > MAX_BLOCK_BYTES or (length and not previous < first_tick <= last_tick):
                raise ValueError("a block out of place")
            if (end := offset + layout.HEAD_SIZE + length) > self._size:
                return
            yield _Block(first_tick, last_tick, offset, end)
            offset, previous = end, last_tick

    def _content(self, block: _Block) -> bytes:
        start, inflater = block.offset + layout.HEAD_SIZE, zlib.decompressobj()
        content = inflater.decompress(
            os.pread(self._file.fileno(), block.end - start, start), MAX_BLOCK_BYTES
        )
        if not inflater.eof:
            raise ValueError("a block that is too large, or incomplete")
        return content

    @contextmanager
    def _reporting_errors(self, where: str) -> Iterator[None]:
        try:
            yield
        except ReplayError:
            raise
        except OSError as error:
            raise ReplayError(f"cannot read the replay {self._name}: {error.strerror}") from None
        except _MALFORMED as error:
            raise ReplayError(f"the replay {self._name} is damaged {where}; try another copy") from error


def read_header(path: Path) -> tuple[Header, object] | None:
    """The header and its `audience`, without reading the rest. None if the file is not a good replay."""
    with suppress(OSError, *_MALFORMED), open(path, "rb") as file:
        if file.read(PREAMBLE.size) == PREAMBLE.pack(layout.MAGIC, layout.VERSION):
            packed = file.read(_HEADER_BYTES)[layout.HEAD_SIZE :]
            found = json.loads(zlib.decompressobj().decompress(packed, _HEADER_BYTES))
            return _header_of(found), found.get("audience")
    return None


def _header_of(found: Any) -> Header:
    game, room, started = (printable(found[key])[:40] for key in ("game", "room", "started"))
    codec, period = int(str(found["codec"])), parse_period(str(found["period"]))
    return Header(game, codec, room, period, started)


def _records(content: bytes) -> Iterator[tuple[int, bytes]]:
    offset = 0
    while offset < len(content):
        kind, length = RECORD.unpack_from(content, offset)
        offset += RECORD.size + length
        if offset > len(content):
            raise ValueError("a record that overruns its block")
        yield kind, content[offset - length : offset]
