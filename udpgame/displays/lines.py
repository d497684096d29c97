"""What the line displays share: actions come on standard input, and events go to standard output.

Both are served from threads, so a slow reader or a silent writer never holds up the heartbeats.
"""

import asyncio
import os
import signal
import sys
import threading
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import suppress

from udpgame.client.connection import Connection, News
from udpgame.protocol.messages import Goodbye

ALIASES = {"space": "fire", "close": "quit"}
LONGEST_LINE = 1024
LINES_AHEAD = 64
INTERRUPTED_SECONDS = 2.0


async def play(connection: Connection, first: str, render: Callable[[News], str]) -> Goodbye:
    """Print `first`, then each event as rendered, while sending the actions that are read."""
    loop = asyncio.get_running_loop()
    interrupted = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, interrupted.set)

    async def leave_when_interrupted() -> None:
        await interrupted.wait()
        await connection.leave(INTERRUPTED_SECONDS)

    tasks = [asyncio.create_task(_obey_input(connection)), asyncio.create_task(leave_when_interrupted())]
    try:
        with suppress(BrokenPipeError):  # The reader has seen enough, as `head` does.
            await asyncio.to_thread(_write, first)
            async for event in connection.events():
                if text := render(event):
                    await asyncio.to_thread(_write, text)
    finally:
        for task in tasks:
            task.cancel()
        for number in (signal.SIGINT, signal.SIGTERM):
            loop.remove_signal_handler(number)
    return await connection.leave(INTERRUPTED_SECONDS)


def print_all(texts: Iterable[str]) -> None:
    with suppress(BrokenPipeError):
        for text in texts:
            _write(text)


async def _obey_input(connection: Connection) -> None:
    async for line in _input_lines():
        words = line.strip().lower()
        if (words := ALIASES.get(words, words)) == "quit":
            break
        if words:
            try:
                connection.send(words)
            except ValueError as error:
                print(f"ignored: {error}", file=sys.stderr)
            await connection.drain()
    await connection.acknowledged()
    await connection.leave()


async def _input_lines() -> AsyncIterator[str]:
    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[str] = asyncio.Queue()
    space = threading.Semaphore(LINES_AHEAD)

    def read() -> None:
        with suppress(RuntimeError):  # The game ended, and its loop closed, before the input did.
            with suppress(OSError), open(0, encoding="utf-8-sig", errors="replace", closefd=False) as file:
                while space.acquire() and (line := file.readline(LONGEST_LINE)):
                    loop.call_soon_threadsafe(lines.put_nowait, line)
            loop.call_soon_threadsafe(lines.put_nowait, "")

    # A daemon thread, unlike asyncio's own, does not keep the process alive while it waits for a line.
    threading.Thread(target=read, daemon=True).start()
    while line := await lines.get():
        space.release()
        yield line


def _write(text: str) -> None:
    data = text.encode()
    while data:
        data = data[os.write(1, data) :]
