"""What the command lines share: help with an example, --version, and failures of one line."""

import argparse
import errno
import io
import os
import re
import sys
from collections.abc import Callable
from difflib import get_close_matches
from importlib.metadata import version
from pathlib import Path
from typing import Any, NoReturn, TypeAlias, TypeVar

from udpgame.cli.address import HOST_HELP, PORT_HELP, USUAL_PORT, split_address
from udpgame.daemon.descriptors import reserve_standard_descriptors
from udpgame.games import whole
from udpgame.games.errors import GameError, game_traceback
from udpgame.protocol.text import printable
from udpgame.secret import read_secret

T = TypeVar("T")
Run = Callable[[argparse.Namespace], int]
_WRITE_ERRORS = (errno.EPIPE, errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EBADF)


class CommandError(Exception):
    """An expected failure, whose message says why, and what to do. The exit status is 1."""


class Parser(argparse.ArgumentParser):
    takes_address = False

    def __init__(self, **options: Any) -> None:
        super().__init__(formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False, **options)
        self.add_argument("--version", action="version", version=f"udpgame {version('udpgame')}")

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> tuple[Any, list[str]]:
        arguments, unknown = super().parse_known_args(args, namespace)
        if self.takes_address:
            try:
                arguments.host, given = split_address(arguments.host, arguments.port)
            except ValueError as error:
                self.error(str(error))
            arguments.port = given or USUAL_PORT
        return arguments, unknown

    def error(self, message: str) -> NoReturn:
        if unknown := re.match(r"unrecognized arguments: .*?(--[\w-]+)", message):
            flags = re.findall(r"--[a-z-]+", self.format_help())
            if close := get_close_matches(unknown[1].lower(), flags, n=1, cutoff=0.75):
                message += f"; did you mean {close[0]}?"
        _print_game_traceback()
        self.exit(2, f"{self.prog}: {printable(message)} (see `{self.prog} --help`)\n")

    def execute(self, run: Run, arguments: argparse.Namespace) -> int:
        """Call `run` and return its exit status. An expected failure is reported in one line."""
        reserve_standard_descriptors()
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")  # The terminal may lack some of a name's characters.
        try:
            status = run(arguments)
            if sys.stdout:  # None, if it was closed before we started.
                sys.stdout.flush()
        except (CommandError, GameError) as error:
            return self._fail(str(error))
        except OSError as error:
            if error.filename or error.errno not in _WRITE_ERRORS:
                return self._fail(str(error))
            # It is standard output: the code that writes any other file reports that file's errors itself.
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Otherwise the flush at exit would fail too.
            if isinstance(error, BrokenPipeError):  # The reader, such as `head`, has stopped reading.
                return 0
            return self._fail(f"cannot write to standard output: {error.strerror}")
        except KeyboardInterrupt:
            return 130
        return status

    def _fail(self, message: str) -> int:
        _print_game_traceback()
        print_error(f"{self.prog}: {printable(message)}")
        return 1


def print_error(text: str) -> None:
    """To standard error, with no control characters other than the ends of lines."""
    if sys.stderr and text:
        print(*map(printable, text.splitlines()), sep="\n", file=sys.stderr)


def _print_game_traceback() -> None:
    """If a game's own code caused the exception that is being handled."""
    print_error(game_traceback(sys.exception()))


Subparsers: TypeAlias = "argparse._SubParsersAction[Parser]"


def add_command(subparsers: Subparsers, name: str, run: Run, summary: str, example: str) -> Parser:
    parser = subparsers.add_parser(name, help=summary, description=summary, epilog=f"example:\n  {example}")
    parser.set_defaults(run=run, parser=parser)
    return parser


def checked(parse: Callable[[str], T]) -> Callable[[str], T]:
    """An argument's type, from a function whose ValueError has a message for the user."""

    def convert(text: str) -> T:
        try:
            return parse(text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return convert


def path(text: str) -> Path:
    """Absolute, because a daemon leaves the folder that it was started in."""
    if not text:
        raise argparse.ArgumentTypeError("expected a path, not an empty text")
    return Path(os.path.expanduser(text)).absolute()


port = checked(whole(1, 65535))


def add_server_arguments(parser: Parser) -> None:
    """The server to connect to, for a command that is a client."""
    parser.add_argument("host", metavar="HOST", help=HOST_HELP)
    # With nargs="?", argparse would not look for it after a flag.
    parser.add_argument("port", metavar="[PORT]", type=port, help=PORT_HELP).required = False
    parser.takes_address = True
    parser.add_argument("--secret-file", metavar="F", type=path, help="if the server has one")


def secret_in(file: Path | None) -> bytes:
    try:
        return read_secret(file) if file else b""
    except ValueError as error:
        raise CommandError(str(error)) from None
