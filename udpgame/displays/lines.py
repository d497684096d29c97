"""What the line displays share: actions come on standard input, and events go to standard output.

Every read and write is made from a thread, so a slow reader or a silent writer never holds up the heartbeats.
"""

import asyncio
import os
import signal
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import suppress
from functools import partial
from select import select

from udpgame.client.blocking import in_daemon_thread
from udpgame.client.connection import CLOSE_SECONDS, Connection, Update
from udpgame.client.transport import GRACE_SECONDS
from udpgame.protocol.messages import Goodbye

LEAVE_WORDS = ("quit", "close")
LONGEST_LINE = 1024
LAST_LINES_SECONDS = 1.0
"""After a signal, a reader has this long to take the goodbye."""
STDIN, STDOUT, STDERR = range(3)


async def play(
    connection: Connection,
    first: str,
    render: Callable[[Update], str],
    message: Callable[[Update], str] = lambda event: "",
) -> Goodbye:
    """Print `first`, then each event as rendered, while sending the actions that are read.

    `message` gives any text of an event that the format has no place for. It goes to standard error.
    """
    loop = asyncio.get_running_loop()
    interrupted, printing = asyncio.Event(), asyncio.timeout(None)
    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, interrupted.set)

    async def leave_when_interrupted() -> None:
        await interrupted.wait()
        await connection.leave(CLOSE_SECONDS)
        printing.reschedule(loop.time() + LAST_LINES_SECONDS)

    async def print_events() -> None:
        with suppress(ConnectionError, TimeoutError):  # The reader has stopped reading, as `head` does.
            async with printing:
                await _print(STDOUT, first)
                async for event in connection.events():
                    if text := render(event):
                        await _print(STDOUT, text)
                    if words := message(event):
                        await _warn(words)

    try:
        async with asyncio.TaskGroup() as group:
            sending, leaving = map(group.create_task, (_send_input(connection), leave_when_interrupted()))
            await print_events()
            sending.cancel()
            leaving.cancel()
    except* OSError as errors:
        raise errors.exceptions[0] from None
    finally:
        for number in (signal.SIGINT, signal.SIGTERM):
            loop.remove_signal_handler(number)
    return await connection.leave(CLOSE_SECONDS)


def print_all(texts: Iterable[str]) -> None:
    with suppress(ConnectionError):
        for text in texts:
            _write(STDOUT, text)


async def _send_input(connection: Connection) -> None:
    try:
        async for line in _input_lines():
            if not (words := line.strip()):
                continue
            try:
                _send(connection, words)
            except ValueError as error:
                if words.lower() in LEAVE_WORDS:
                    break
                await _warn(f"ignored: {error}")
            await _unless_lost(connection.drain, connection)
        await _unless_lost(connection.acknowledged, connection)
    except TimeoutError:
        await _warn("leaving: a command was lost, and --delivery once does not repeat it")
    await connection.leave()


async def _unless_lost(wait: Callable[[], Awaitable[None]], connection: Connection) -> None:
    """Raises TimeoutError if the wait is for a command that was lost, and is never repeated."""
    while True:
        welcome = connection.welcome
        try:
            # Any outage this long ends the connection, unless the client is reconnecting.
            async with asyncio.timeout(welcome.period + welcome.timeout + 2 * GRACE_SECONDS):
                return await wait()
        except TimeoutError:
            if not connection.link.stalled:
                raise


def _send(connection: Connection, words: str) -> None:
    """The game's own actions come first, so a game may have one called `space`, `close` or `quit`."""
    try:
        connection.send(words)
    except ValueError:
        if words.lower() != "space":
            raise
        connection.send("fire")


async def _warn(message: str) -> None:
    with suppress(OSError):
        await _print(STDERR, f"{message}\n")


async def _input_lines() -> AsyncIterator[str]:
    unfinished = b""
    with suppress(OSError):  # An input that cannot be read has ended.
        while data := await in_daemon_thread(_read):
            *lines, unfinished = (unfinished[:LONGEST_LINE] + data).replace(b"\r", b"\n").split(b"\n")
            for line in lines:
                yield line.decode("utf-8-sig", "replace")
    yield unfinished.decode("utf-8-sig", "replace")


async def _print(fd: int, text: str) -> None:
    await in_daemon_thread(partial(_write, fd, text))


def _read() -> bytes:
    while True:
        try:
            return os.read(STDIN, LONGEST_LINE)
        except BlockingIOError:  # Whoever started this process made its pipes non-blocking.
            select([STDIN], [], [])


def _write(fd: int, text: str) -> None:
    data = text.encode()
    while data:
        try:
            data = data[os.write(fd, data) :]
        except BlockingIOError:
            select([], [fd], [])
