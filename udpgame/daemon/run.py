"""A server's life: take what it needs, say that it is serving, serve, and give everything back."""

import errno
import gc
import os
import socket
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from time import monotonic

from udpgame.daemon import pidfile, status
from udpgame.daemon.children import Child, raise_descriptor_limit
from udpgame.daemon.chronicle import chronicle
from udpgame.daemon.config import Config, Service, StartError, explained
from udpgame.daemon.log import log, logging_to
from udpgame.daemon.loop import Loop
from udpgame.daemon.signals import stop_signals
from udpgame.daemon.sockets import bind_udp, listen_tcp
from udpgame.games.registry import find_game, game_names
from udpgame.server.core import Server
from udpgame.storage.folders import state_folder
from udpgame.storage.recorder import Recorder
from udpgame.storage.replay_folder import ReplayFolder
from udpgame.storage.scorekeeper import Scorekeeper
from udpgame.storage.scores import FILE_NAME, ScoresError

STOP_SECONDS = 2.5
"""From the signal. Goodbyes take up to 2 s of it; children and disks share what is left."""
LEAST_PATIENCE_SECONDS = 0.05
ORPHAN_SECONDS = 3.0
"""How long the children of a server that was killed may still hold its TCP ports."""


@dataclass(frozen=True)
class Serving:
    pid: int
    port: int
    log_file: Path | None
    services: dict[str, int]
    """The TCP port of each, by name."""


def run(config: Config, announce: Callable[[Serving], None]) -> None:
    """Serve until told to stop. StartError comes before `announce` or not at all."""
    with ExitStack() as stack:
        Daemon(config, stack).serve(announce)


class Daemon:
    """Whatever it takes goes on the stack, and so is given back in reverse, however far the start got."""

    def __init__(self, config: Config, stack: ExitStack) -> None:
        self._config, self._stack = config, stack
        self._started, self._stopped = monotonic(), 0.0
        self._signals = stack.enter_context(stop_signals(config.foreground))
        # To `udpgame stop`, the pid file's release means that the ports are free.
        last_to_go = stack.enter_context(ExitStack())
        sockets = [stack.enter_context(sock) for sock in self._bind()]
        self._port: int = sockets[0].getsockname()[1]

        pid_file = config.pid_file or pidfile.usual_pid_file(self._port)
        self._status_socket, self._status_listener = status.socket_beside(pid_file), None
        after_crash = os.path.exists(pid_file)
        with self._dispensable():
            last_to_go.enter_context(pidfile.holding(pid_file))
            self._status_listener = stack.enter_context(status.listening(self._status_socket))
        usual_log = None if config.foreground else state_folder() / f"{self._port}.log"
        self._log_file = config.log_file or usual_log
        with self._dispensable():
            stack.enter_context(logging_to(self._log_file, self._patience))

        self._children = [self._prepare(service, after_crash) for service in config.services]
        scorekeeper = None
        with self._dispensable():
            scorekeeper = self._keep_scores()
        recorder = self._record() if config.settings.record else None
        self._server = self._make_server(scorekeeper)
        self._loop = Loop(self._server, sockets, partial(chronicle, scorekeeper, recorder))

    def serve(self, announce: Callable[[Serving], None]) -> None:
        watched = self._loop.watched
        watched[self._signals.fileno()] = self._stop
        if self._config.attached:
            watched[sys.stdin.fileno()] = self._stop
        if listener := self._status_listener:
            watched[listener.fileno()] = lambda: status.answer(listener, self._describe())
        self._stack.callback(self._end_children)
        raise_descriptor_limit()
        for child in self._children:
            child.start()
        gc.freeze()  # What exists by now lives for ever, and need not lengthen the collector's pauses.

        settings, pid = self._config.settings, os.getpid()
        log.info("serving %s on UDP port %s, pid %s, seed %s", settings.game, self._port, pid, settings.seed)
        announce(Serving(pid, self._port, self._log_file, {c.name: c.port for c in self._children}))
        try:
            self._loop.run()
        except Exception:
            log.exception("the server has failed")
            raise
        log.info("stopped")

    def _stop(self) -> None:
        log.info("stopping; connections to say goodbye to: %s", len(self._server.connections))
        self._stopped = monotonic()
        self._loop.watched = {fd: act for fd, act in self._loop.watched.items() if act != self._stop}
        self._server.shut_down(self._stopped)

    def _patience(self) -> float:
        self._stopped = self._stopped or monotonic()
        return max(LEAST_PATIENCE_SECONDS, self._stopped + STOP_SECONDS - monotonic())

    def _describe(self) -> status.Status:
        return status.describe(self._server, self._loop.meters, self._children, self._port, self._started)

    @contextmanager
    def _dispensable(self) -> Iterator[None]:
        """Nobody should be kept from playing alone by a home folder that cannot be written."""
        try:
            yield
        except StartError as error:
            if not self._config.attached:
                raise
            log.warning("%s", error)

    def _bind(self) -> list[socket.socket]:
        config, cure = self._config, "stop what is using it, or choose another port"
        with suppress(OSError):
            if pid := pidfile.running_pid(pidfile.usual_pid_file(config.port)):
                cure = (
                    f"end that server (pid {pid}) with `udpgame stop {config.port}`, or choose another port"
                )
        return bind_udp(config.bind, config.port, cure, any(service.plays for service in config.services))

    def _make_server(self, scorekeeper: Scorekeeper | None) -> Server:
        for name in game_names():  # Now, because an import in the middle of play would delay a tick.
            try:
                find_game(name)
            except ValueError as error:
                log.warning("%s", error)
        settings = self._config.settings
        try:
            return Server(
                settings, monotonic(), high_scores=scorekeeper.best if scorekeeper else lambda _: ()
            )
        except Exception as error:  # A game can fail in any way.
            raise StartError(f"{settings.game} cannot start: {error!r}; check its options") from error

    def _keep_scores(self) -> Scorekeeper:
        path = _writable(self._config.data_folder) / FILE_NAME
        if path.exists() and not (path.is_file() and os.access(path, os.R_OK | os.W_OK)):
            raise StartError(f"cannot write {path}; change its permissions, or choose another --data-dir")
        try:
            scorekeeper = Scorekeeper(path, game_names())
        except ScoresError as error:
            raise StartError(f"{error}, or choose another --data-dir") from None
        self._stack.callback(lambda: scorekeeper.close(self._patience()))
        return scorekeeper

    def _record(self) -> Recorder:
        folder = _writable(self._config.data_folder / "replays")
        recorder = Recorder(ReplayFolder(folder, self._config.replay_budget))
        self._stack.callback(lambda: recorder.close(self._patience()))
        return recorder

    def _prepare(self, service: Service, after_crash: bool) -> Child:
        cure = f"stop what is using it, or give {service.flag} another port"
        listeners = listen_tcp(service.bind, service.port, cure, ORPHAN_SECONDS if after_crash else 0)
        for listener in listeners:
            self._stack.enter_context(listener)
        limits = self._config.settings.limits
        as_client = [
            f"--server-port={self._port}",
            f"--connections={limits.connections}",
            f"--connections-per-address={limits.connections_per_address}",
            f"--rooms-per-address={limits.rooms_per_address}",
        ]
        arguments = as_client if service.plays else [f"--status-socket={self._status_socket}"]
        return Child(service.name, [*service.command, *arguments], listeners)

    def _end_children(self) -> None:
        for child in self._children:
            child.dismiss()
        for child in self._children:
            child.reap(self._patience())


def _writable(folder: Path) -> Path:
    with explained(f"write in {folder}", "choose another --data-dir"):
        try:
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):  # Those may pass, and stop no game.
                raise
    return folder
