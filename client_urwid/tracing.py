"""`--trace`: one file for all the connections of a run."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from udpgame.cli.command import CommandError


@contextmanager
def tracing(path: Path | None) -> Iterator[Callable[[str], None] | None]:
    """Each connection begins its trace with the heading, which the file must have only once."""
    if path is None:
        yield None
        return
    heading = ""
    failures: list[OSError] = []

    def write(line: str) -> None:
        nonlocal heading
        if line != heading and not failures:
            heading = heading or line
            try:
                file.write(line.encode())
            except OSError as error:  # A full disk ends the trace, and not the game.
                failures.append(error)

    try:
        file = path.open("wb", buffering=0)
    except OSError as error:
        failures.append(error)
    else:
        with file:
            yield write
    if failures:
        raise CommandError(f"cannot write the trace {path}: {failures[0].strerror}; choose another file")
