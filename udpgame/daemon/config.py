"""The configuration of the process, and the error for a failed start. `Settings` configures the games."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from udpgame.server.settings import Settings


class StartError(Exception):
    """The server cannot start. The message is one line, which says why, and what to do."""


@contextmanager
def start_step(action: str, advice: str) -> Iterator[None]:
    """Turn an OSError into a StartError that reads "cannot ACTION: REASON; ADVICE"."""
    try:
        yield
    except FileExistsError as error:  # mkdir raises this when the path is a file.
        raise StartError(f"cannot {action}: {error.filename} is not a folder; {advice}") from None
    except OSError as error:
        raise StartError(f"cannot {action}: {error.strerror or error}; {advice}") from None


@dataclass(frozen=True)
class Service:
    """A TCP service that runs as a child process: telnet, a gateway, or the metrics."""

    name: str
    flag: str
    """The flag that sets its port."""
    port: int
    bind: str
    command: tuple[str, ...]
    """A module for `python -m`, and its arguments. The daemon adds more."""
    forwards: bool = True
    """Whether it joins the server on behalf of its peers. If not, it reads the server's status."""
    url: str = ""
    """Its public address, if the operator gave one."""


@dataclass(frozen=True)
class AgonesConfig:
    port: int
    """The sidecar's, on this host."""
    idle_seconds: float
    """How long an allocated server waits with nobody connected before it stops."""


@dataclass(frozen=True)
class Config:
    settings: Settings
    port: int
    """0 picks a free port."""
    bind: str
    data_folder: Path | None
    """None for the default."""
    pid_file: Path | None
    """None for the port's default."""
    log_file: Path | None
    """None for the port's default or, in the foreground, standard error."""
    foreground: bool
    attached: bool
    """Whether a client started this server for itself. It then stops when its standard input closes."""
    replay_budget: int
    """Bytes."""
    services: tuple[Service, ...]
    agones: AgonesConfig | None
