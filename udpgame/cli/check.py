"""`udpgame check`: whether an installed game keeps the contract (docs/game-reference.md)."""

import argparse
import signal
import sys
import textwrap
import traceback
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from types import FrameType

from udpgame.app.text import plural
from udpgame.check import CHECKS, Check
from udpgame.check.errors import ContractError
from udpgame.cli.command import Subparsers, add_command, checked
from udpgame.games.errors import format_traceback
from udpgame.games.game import AnyGame
from udpgame.games.registry import find_game
from udpgame.protocol.text import printable

CPU_SECONDS = 30
"""For one check. The built-in games need under 2 s, so a game that takes this long is in an endless loop."""


class TooSlow(BaseException):
    """Not an Exception, so that no handler in the game or the checks can swallow it."""


def register(subparsers: Subparsers) -> None:
    summary = "test an installed game's rules, codec, scene, keys, bot and prediction"
    parser = add_command(subparsers, "check", _run, summary, "udpgame check grid")
    parser.add_argument("game", metavar="GAME", type=checked(find_game), help="its name, after `pip install`")


def _run(arguments: argparse.Namespace) -> int:
    results, reported = Counter[str](), set[object]()
    for check in (check for check in CHECKS if check.applies_to(arguments.game)):
        error = _failure_of(check, arguments.game)
        if error is None:
            result = "ok"
        elif _origin(error) in reported:
            result = "blocked"
        else:
            result = "warning" if check.is_advice else "FAILED"
        print(f"{result:8} {check.part}: {check.claim}", flush=True)
        if error and result != "blocked":
            print(textwrap.indent(_explanation(error), " " * 9), flush=True)
        if error and result == "FAILED":
            reported.add(_origin(error))
        results[result] += 1
        if isinstance(error, TooSlow):
            break
    print(_summary(arguments.game, results))
    return 1 if results["FAILED"] else 0


def _failure_of(check: Check, game: AnyGame) -> BaseException | None:
    try:
        with _time_limit(), redirect_stdout(sys.stderr):  # Keep what the game prints out of the report.
            check.run(game)
    except (Exception, SystemExit, TooSlow) as error:
        return error
    return None


@contextmanager
def _time_limit() -> Iterator[None]:
    def interrupt(number: int, frame: FrameType | None) -> None:
        raise TooSlow(f"still running here after {CPU_SECONDS} s of CPU time")

    previous = signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)


def _origin(error: BaseException) -> object:
    """Equal for two errors that come from the same fault, so that each fault is explained once."""
    cause = error.__cause__ or error
    frame = traceback.extract_tb(cause.__traceback__)[-1]
    return frame.filename, frame.lineno, "".join(filter(str.isalpha, str(cause)))


def _explanation(error: BaseException) -> str:
    if isinstance(error, ContractError):
        text = "\n".join([str(error), *getattr(error, "__notes__", ())])
    else:
        text = format_traceback(error)
    return "\n".join(map(printable, text.splitlines()))


def _summary(game: AnyGame, results: Counter[str]) -> str:
    warnings = f", with {plural(results['warning'], 'warning')}" if results["warning"] else ""
    if not results["FAILED"]:
        return f"\n{game.name} keeps the contract{warnings}."
    blocked = f" {results['blocked']} more cannot run until that is fixed." if results["blocked"] else ""
    return f"\n{game.name} failed {plural(results['FAILED'], 'check')}{warnings}.{blocked}"
