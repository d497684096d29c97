"""Running bots in a forked process, so that one which hangs, exits or crashes harms nothing else."""

import faulthandler
import mmap
import os
import re
import resource
import signal
import tempfile
import traceback
from collections.abc import Callable
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import NoReturn, TypeVar

from udpgame.games.errors import format_traceback, game_traceback
from udpgame.tournament.heat import Forfeit
from udpgame.user_bots import users_frames

T = TypeVar("T")

CHECKS = 10
"""A call is over its time limit after this many checks. Counting them ignores time spent suspended."""
STACK_SECONDS = 1.0
"""How long a hung process gets to write its stack."""


class BotStopped(Exception):
    """The process ended during a call to this player's bot."""

    def __init__(self, player: int, forfeit: Forfeit) -> None:
        self.player, self.forfeit = player, forfeit


class HeatFailed(Exception):
    """No bot was running, so the game is probably at fault. The message has several lines."""


class Watchdog:
    def __init__(self) -> None:
        self._running = memoryview(mmap.mmap(-1, 16)).cast("q")
        """The player and the tick, in memory that is shared with the forked process."""

    def announce(self, player: int, tick: int) -> None:
        self._running[0], self._running[1] = player, tick

    def run(self, work: Callable[[], T], time_limit: float) -> T:
        """Return what `work` returns in a forked process. It calls `announce` before each call to a bot."""
        self.announce(0, 0)
        reader, writer = Pipe(duplex=False)
        with reader, tempfile.TemporaryFile() as stack:
            with writer:
                if not (pid := os.fork()):
                    _work_and_exit(work, writer, stack.fileno())
            try:
                if hung := self._wait(reader, time_limit):
                    os.kill(pid, signal.SIGUSR1)
                    reader.poll(STACK_SECONDS)
                else:
                    result: T | HeatFailed = reader.recv()
                    if isinstance(result, HeatFailed):
                        raise result
                    return result
            except EOFError:
                pass
            finally:
                os.kill(pid, signal.SIGKILL)
                status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
            stack.seek(0)
            frames = _parse_stack(stack.read())
        player, tick = hung or self._running
        reason = f"took more than {time_limit:g} s" if hung else _describe_exit(status)
        if not player:
            raise HeatFailed(f"{_format(frames)}its process {reason}")
        raise BotStopped(player, Forfeit(tick, reason, _format(users_frames(frames)), hung=bool(hung)))

    def _wait(self, reader: Connection, time_limit: float) -> tuple[int, ...] | None:
        """Wait for the result or the process's end. If a call hangs first, return its player and tick."""
        call, checks = tuple(self._running), 0
        while not reader.poll(time_limit / CHECKS):
            previous, call = call, tuple(self._running)
            checks = checks + 1 if call == previous and call[0] else 0
            if checks == CHECKS:
                return call
        return None


def _work_and_exit(work: Callable[[], object], writer: Connection, stack: int) -> NoReturn:
    real_exit = os._exit

    def exit_with_stack(status: int) -> NoReturn:
        faulthandler.dump_traceback(stack, all_threads=False)
        real_exit(status)

    try:
        os._exit = exit_with_stack
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        # faulthandler is written in C, so it also works when a bot is stuck outside Python code.
        faulthandler.enable(stack, all_threads=False)
        faulthandler.register(signal.SIGUSR1, stack, all_threads=False, chain=True)
        writer.send(work())
    except Exception as error:
        writer.send(HeatFailed((game_traceback(error) or format_traceback(error)).rstrip()))
    finally:
        real_exit(0)


def _describe_exit(status: int) -> str:
    return f"exited with status {status}" if status >= 0 else f"crashed: {signal.strsignal(-status)}"


def _parse_stack(dump: bytes) -> list[traceback.FrameSummary]:
    """faulthandler puts the innermost frame first. Those outside `_work_and_exit` are of no interest."""
    frames = []
    for file, line, name in re.findall(r'File "(.*)", line (\d+) in (.*)', dump.decode("unicode_escape")):
        if (file, name) == (__file__, _work_and_exit.__name__):
            break
        frames.append(traceback.FrameSummary(file, int(line), name))
    return frames[::-1]


def _format(frames: list[traceback.FrameSummary]) -> str:
    return "".join(["Traceback (most recent call last):\n", *traceback.format_list(frames)]) if frames else ""
