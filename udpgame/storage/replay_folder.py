"""The folder that replays are written to, kept within its budget. Everything here may wait for the disk."""

import logging
import os
import re
import time
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import NamedTuple

from udpgame.protocol.wire import encode_json
from udpgame.storage.replay_format import HEAD_SIZE, MAGIC, PREAMBLE, VERSION, End, Flag, Header, block

SUFFIX = ".replay"
FILES_IN_BUDGET = 10
"""A recording continues in a new file at 1/10 of the budget, so that its older parts can be deleted."""
MAX_FILES = 10_000
"""So that measuring the folder stays quick."""
DISK_BLOCK_BYTES = 4096
BRIEF_MILLISECONDS = 30_000
"""A recording shorter than this is deleted before any longer one."""
GROWING_SECONDS = 120
"""A file without an end that was written this recently may still be being recorded."""

log = logging.getLogger(__name__)


class _File(NamedTuple):
    written: float
    size: int
    path: Path
    end: End | None

    @property
    def brief(self) -> bool:
        return bool(self.end and is_brief(self.end))


class ReplayFolder:
    """It holds no file open, so recording many rooms uses up no file descriptors."""

    def __init__(self, path: Path, budget: int, audience: str = "") -> None:
        self.path = path
        self.audience = audience
        """Goes into each header. A server lists only the replays that have its own."""
        self.deleted = 0
        self._budget = budget
        self._allowance = self._files_allowed = 0
        """The bytes and the files that may be added before the folder is measured again."""
        self._measured: dict[Path, _File] = {}

    def append(self, file: Path | None, header: Header, data: bytes) -> Path:
        """Add a block to a room's file, or else to a new one. Returns the file that it went to."""
        self._make_space(len(data))
        if file:
            # The budget, or the operator, may have deleted it.
            with suppress(FileNotFoundError), open(file, "r+b") as output:
                if output.seek(0, os.SEEK_END) < self._budget / FILES_IN_BUDGET:
                    output.write(data)
                    return file
            self.finish(file, End(flags=Flag.PART))
        return self._create(header, data)

    def finish(self, file: Path, end: End) -> None:
        self._make_space(HEAD_SIZE)
        with suppress(FileNotFoundError), open(file, "r+b") as output:
            output.seek(0, os.SEEK_END)
            output.write(end.encode())

    def _create(self, header: Header, data: bytes) -> Path:
        now = datetime.now(UTC)
        info = header._replace(started=now.isoformat(timespec="seconds"))._asdict()
        info["audience"] = self.audience
        content = PREAMBLE.pack(MAGIC, VERSION) + block(0, 0, encode_json(info)) + data
        # A room's name is any player's text, and may hold slashes.
        stem = re.sub(r"[^\w-]+", "_", f"{now:%Y%m%d-%H%M%S}-{header.game}-{header.room}", flags=re.ASCII)
        self.path.mkdir(parents=True, exist_ok=True)
        self._make_space(DISK_BLOCK_BYTES, files=1)
        for number in count(1):
            file = self.path / f"{stem}{f'.{number}' if number > 1 else ''}{SUFFIX}"
            with suppress(FileExistsError):
                file.touch(exist_ok=False)
                break
        try:
            file.write_bytes(content)
        except OSError:
            file.unlink()  # Otherwise a full disk would collect empty files.
            raise
        return file

    def _make_space(self, size: int, files: int = 0) -> None:
        """The folder is measured again at intervals, because another server may share it."""
        if size > self._allowance or files > self._files_allowed:
            self._allowance, self._files_allowed = max(size, self._budget // 20), MAX_FILES // 20
            self._measured = self._measure()
            self._keep_within_count(MAX_FILES - self._files_allowed)
            self._keep_within_bytes(self._budget - self._allowance)
        self._allowance -= size
        self._files_allowed -= files

    def _keep_within_count(self, most: int) -> None:
        """The shortest go first, so that no number of visits can push out a game that lasted longer."""
        recently = time.time() - GROWING_SECONDS

        def worth(file: _File) -> tuple[bool, bool, float, float]:
            length = file.end.milliseconds if file.end and file.brief else file.size
            return not file.end and file.written > recently, not file.brief, length, file.written

        surplus = max(0, len(self._measured) - most)
        self._delete(sorted(self._measured.values(), key=worth)[:surplus], f"{MAX_FILES:,} files")

    def _keep_within_bytes(self, most: int) -> None:
        """Brief recordings go first, shortest first, and then the others, oldest first."""

        def worth(file: _File) -> tuple[int, float]:
            return file.end.milliseconds if file.end and file.brief else BRIEF_MILLISECONDS, file.written

        excess = sum(max(file.size, DISK_BLOCK_BYTES) for file in self._measured.values()) - most
        chosen = []
        for file in sorted(self._measured.values(), key=worth):
            if excess <= 0:
                break
            chosen.append(file)
            excess -= max(file.size, DISK_BLOCK_BYTES)
        self._delete(chosen, f"the budget of {self._budget / 1e6:g} MB")

    def _delete(self, files: list[_File], limit: str) -> None:
        lines = []
        try:
            for file in files:
                file.path.unlink(missing_ok=True)
                del self._measured[file.path]
                lines.append(f"{file.path.name}, {file.size} bytes{', brief' if file.brief else ''}")
        finally:
            if lines:  # In one record, because the log limits how many it accepts.
                self.deleted += len(lines)
                log.info("deleted these replays, to keep within %s:\n%s", limit, "\n".join(lines))

    def _measure(self) -> dict[Path, _File]:
        files = {}
        for path in self.path.glob(f"*{SUFFIX}"):
            with suppress(FileNotFoundError):
                info, file = path.stat(), self._measured.get(path)
                if not file or (file.written, file.size) != (info.st_mtime, info.st_size):
                    file = _File(info.st_mtime, info.st_size, path, read_end(path))
                files[path] = file
        return files


def is_brief(end: End) -> bool:
    return 0 < end.milliseconds < BRIEF_MILLISECONDS and not end.flags & Flag.PART


def read_end(path: Path) -> End | None:
    """None if the file is unfinished, or cannot be read."""
    with suppress(OSError):
        if path.is_file():  # Opening a FIFO would wait for a writer.
            with open(path, "rb", buffering=0) as file:
                file.seek(-HEAD_SIZE, os.SEEK_END)
                return End.decode_untrusted(file.read(HEAD_SIZE))
    return None
