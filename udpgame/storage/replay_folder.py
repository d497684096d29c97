"""The folder that replays are written to, kept within its budget. Everything here may wait for the disk."""

import os
import re
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from udpgame.protocol.wire import encode_json
from udpgame.storage.replay_format import MAGIC, PREAMBLE, VERSION, Header, block

SUFFIX = ".replay"
FILES_IN_BUDGET = 10
"""A recording continues in a new file at 1/10 of the budget, so that its older parts can be deleted."""
MAX_FILES = 10_000
"""A file counts as at least 1/10,000 of the budget, so that measuring the folder stays quick."""
DISK_BLOCK_BYTES = 4096


class ReplayFolder:
    """It holds no file open, so recording many rooms uses up no file descriptors."""

    def __init__(self, path: Path, budget: int) -> None:
        self.path = path
        self._budget = budget
        self._smallest = max(DISK_BLOCK_BYTES, budget // MAX_FILES)
        self._allowance = 0
        """Bytes that may be written before the folder is measured again."""

    def append(self, file: Path | None, header: Header, data: bytes) -> Path:
        """Add a block to a room's file, or else to a new one. Returns the file that it went to."""
        self._make_space(len(data))
        if file:
            # The budget, or the operator, may have deleted it.
            with suppress(FileNotFoundError), open(file, "r+b") as output:
                if output.seek(0, os.SEEK_END) < self._budget / FILES_IN_BUDGET:
                    output.write(data)
                    return file
            self.finish(file)
        return self._create(header, data)

    def finish(self, file: Path) -> None:
        self._make_space(len(end := block(0, 0, b"")))
        with suppress(FileNotFoundError), open(file, "r+b") as output:
            output.seek(0, os.SEEK_END)
            output.write(end)

    def _create(self, header: Header, data: bytes) -> Path:
        now = datetime.now(UTC)
        info = header._replace(started=now.isoformat(timespec="seconds"))._asdict()
        content = PREAMBLE.pack(MAGIC, VERSION) + block(0, 0, encode_json(info)) + data
        # A room's name is any player's text, and may hold slashes.
        stem = re.sub(r"[^\w-]+", "_", f"{now:%Y%m%d-%H%M%S}-{header.game}-{header.room}", flags=re.ASCII)
        self.path.mkdir(parents=True, exist_ok=True)
        self._make_space(self._smallest)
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

    def _make_space(self, size: int) -> None:
        """Delete the oldest files. The folder is measured again because another server may share it."""
        if size > self._allowance:
            self._allowance = max(size, self._budget // 20)
            files = self._oldest_first()
            excess = sum(taken for _, taken, _ in files) + self._allowance - self._budget
            for _, taken, file in files:
                if excess <= 0:
                    break
                file.unlink(missing_ok=True)
                excess -= taken
        self._allowance -= size

    def _oldest_first(self) -> list[tuple[float, int, Path]]:
        files = []
        for file in self.path.glob(f"*{SUFFIX}"):
            with suppress(FileNotFoundError):
                info = file.stat()
                files.append((info.st_mtime, max(info.st_size, self._smallest), file))
        return sorted(files)
