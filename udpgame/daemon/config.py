"""What the operator decides about the process, as `Settings` is what they decide about the games."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from udpgame.server.settings import Settings


class StartError(Exception):
    """The server cannot start. The message is one line, which names the cause and the cure."""


@contextmanager
def explained(action: str, cure: str) -> Iterator[None]:
    """Turn the system's refusal into a StartError."""
    try:
        yield
    except FileExistsError as error:  # How mkdir says it.
        raise StartError(f"cannot {action}: {error.filename} is not a folder; {cure}") from None
    except OSError as error:
        raise StartError(f"cannot {action}: {error.strerror or error}; {cure}") from None


@dataclass(frozen=True)
class Service:
    """A TCP service that runs as a child process: the telnet door, a gateway, or the metrics."""

    name: str
    flag: str
    """The flag that sets its port."""
    port: int
    bind: str
    command: tuple[str, ...]
    """A module for `python -m`, and its arguments. children.py says which more it is given."""
    plays: bool = True
    """It is a client of the server, and not a reader of its status."""


@dataclass(frozen=True)
class Config:
    settings: Settings
    port: int
    """0 for any that is free."""
    bind: str
    data_folder: Path
    pid_file: Path | None
    """None for the usual one of the port."""
    log_file: Path | None
    """None for the usual one of the port or, in the foreground, standard error."""
    foreground: bool
    attached: bool
    """The server belongs to whoever holds its standard input, and stops when they let go."""
    replay_budget: int
    """Bytes."""
    services: tuple[Service, ...]
