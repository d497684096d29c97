"""Running a server: acquire its sockets and files, announce that it is serving, serve, and release them."""

import gc
import json
import os
import secrets
import socket
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from time import monotonic

from udpgame.daemon import pidfile, status
from udpgame.daemon.agones.reporter import AgonesReporter
from udpgame.daemon.children import Child
from udpgame.daemon.config import Config, Service, StartError, start_step
from udpgame.daemon.control import ControlServer, control_server, control_socket_path
from udpgame.daemon.descriptors import raise_open_file_limit
from udpgame.daemon.dispatch import dispatch_event
from udpgame.daemon.log import echoing_tracebacks, log, logging_to
from udpgame.daemon.loop import Loop
from udpgame.daemon.operator import Operator
from udpgame.daemon.signals import stop_signals
from udpgame.daemon.sockets import bind_udp, listen_tcp
from udpgame.daemon.storage import Storage, replay_folder, storage_folder
from udpgame.daemon.unix_socket import listening
from udpgame.games.registry import find_game, game_names
from udpgame.protocol.messages import Row
from udpgame.server.bans import Bans
from udpgame.server.core import Server
from udpgame.storage.bans import BanFile, BansError
from udpgame.storage.folders import state_folder
from udpgame.storage.scorekeeper import Scorekeeper

STOP_SECONDS = 2.5
"""The time allowed from the signal. Goodbyes take up to 2 s; child processes and files get the rest."""
MIN_WAIT_SECONDS = 0.05
SIDECAR_SECONDS = 1.0
"""The longest that a stop waits to tell the Agones sidecar."""
ORPHAN_SECONDS = 3.0
"""How long the children of a server that was killed may still hold its TCP ports."""
STDIN = 0


@dataclass(frozen=True)
class ServerInfo:
    pid: int
    port: int
    log_file: Path | None
    services: dict[str, int]
    """The TCP port of each, by name."""


def run(config: Config, announce: Callable[[ServerInfo], None]) -> None:
    """Serve until told to stop. StartError can be raised only before `announce` is called."""
    with ExitStack() as stack:
        Daemon(config, stack).serve(announce)


class Daemon:
    """Every resource goes on `stack`, which releases them in reverse order, even after a failed start."""

    def __init__(self, config: Config, stack: ExitStack) -> None:
        self._config, self._stack = config, stack
        self._started, self._stopped = monotonic(), 0.0
        self._storage = storage = Storage(config, stack, self._time_left)
        self._signals = stack.enter_context(stop_signals(config.foreground))
        # `udpgame stop` returns when the pid file is unlocked, so the ports must be closed before that.
        released_last = stack.enter_context(ExitStack())
        sockets = [stack.enter_context(sock) for sock in self._bind()]
        self._port: int = sockets[0].getsockname()[1]

        self._status_socket = self._status_listener = self._log_file = None
        self._control: ControlServer | None = None
        after_crash = False
        with self._optional_if_attached():
            with start_step("place the pid file", "give --pidfile"):
                pid_file = config.pid_file or pidfile.default_pid_file(self._port)
            self._status_socket, after_crash = status.status_socket_path(pid_file), os.path.exists(pid_file)
            released_last.enter_context(pidfile.holding(pid_file, lambda: json.dumps(storage.describe())))
            self._status_listener = stack.enter_context(listening(self._status_socket, "status"))
            self._status_listener.setblocking(False)
            self._control = stack.enter_context(control_server(control_socket_path(pid_file)))
        with self._optional_if_attached():
            self._log_file = config.log_file or self._default_log_file()
            stack.enter_context(logging_to(self._log_file, self._time_left))
        if config.attached:
            stack.enter_context(echoing_tracebacks())

        self._agones: AgonesReporter | None = None
        stack.callback(self._close_agones)  # After the files: a slow sidecar must not use up their time.

        self._forwarding_key = secrets.token_bytes(32)
        self._children = [self._make_child(service, after_crash) for service in config.services]
        storage.open(self._port)
        scorekeeper, recorder = storage.scorekeeper, storage.recorder
        self._server = self._make_server(scorekeeper)
        self._loop = Loop(
            self._server, sockets, partial(dispatch_event, scorekeeper, recorder), storage.output_commit
        )
        with self._optional_if_attached():
            self._add_operator()
        if config.agones and self._control:
            self._agones = AgonesReporter(config.agones, self._server, self._control)

    def serve(self, announce: Callable[[ServerInfo], None]) -> None:
        watched = self._loop.watched
        watched[self._signals.fileno()] = self._stop
        if self._config.attached:
            watched[STDIN] = self._stop
        if listener := self._status_listener:
            watched[listener.fileno()] = lambda: status.answer(listener, self._describe())
        if control := self._control:
            watched[control.fileno()] = control.run_waiting
            control.start()
        self._stack.callback(self._stop_children)
        raise_open_file_limit()
        for child in self._children:
            child.start()
        gc.freeze()  # The objects made so far are never freed, so the garbage collector need not scan them.
        gc.set_threshold(50_000)  # Each tick makes thousands of short-lived tuples, and no cycles.

        settings, pid = self._config.settings, os.getpid()
        log.info("serving %s on UDP port %s, pid %s, seed %s", settings.game, self._port, pid, settings.seed)
        announce(ServerInfo(pid, self._port, self._log_file, {c.name: c.port for c in self._children}))
        if self._agones:
            self._agones.start()
        try:
            self._loop.run()
        except Exception:
            log.exception("the server has failed")
            raise
        if self._agones:
            self._agones.shut_down()
        log.info("stopped")

    def _stop(self) -> None:
        log.info("stopping; connections to say goodbye to: %s", len(self._server.connections))
        self._stopped = monotonic()
        self._loop.watched = {fd: act for fd, act in self._loop.watched.items() if act != self._stop}
        self._server.shut_down(self._stopped)

    def _close_agones(self) -> None:
        if self._agones:
            self._agones.close(min(self._time_left(), SIDECAR_SECONDS))

    def _time_left(self) -> float:
        self._stopped = self._stopped or monotonic()
        return max(MIN_WAIT_SECONDS, self._stopped + STOP_SECONDS - monotonic())

    def _describe(self) -> status.Status:
        figures = status.describe(self._server, self._loop.stats, self._children, self._port, self._started)
        if self._agones:
            figures["agones"] = self._agones.describe()
        return figures | {"storage": self._storage.describe()}

    @contextmanager
    def _optional_if_attached(self) -> Iterator[None]:
        """A player can still play alone when their home folder is missing or cannot be written."""
        try:
            yield
        except StartError as error:
            if not self._config.attached:
                raise
            log.warning("%s", error)

    def _default_log_file(self) -> Path | None:
        config = self._config
        if config.foreground and not config.attached:
            return None
        with start_step("place the log", "give --log or --foreground"):
            return state_folder() / ("private.log" if config.attached else f"{self._port}.log")

    def _bind(self) -> list[socket.socket]:
        config, advice = self._config, "stop what is using it, or choose another port"
        with suppress(OSError):
            if pid := pidfile.running_pid(pidfile.default_pid_file(config.port)):
                advice = (
                    f"end that server (pid {pid}) with `udpgame stop {config.port}`, or choose another port"
                )
        return bind_udp(
            config.bind, config.port, advice, any(service.forwards for service in config.services)
        )

    def _make_server(self, scorekeeper: Scorekeeper | None) -> Server:
        for name in game_names():  # Import them all now: an import during play would delay a tick.
            try:
                find_game(name)
            except ValueError as error:
                log.warning("%s", error, exc_info=error.__cause__)
        settings = replace(self._config.settings, forwarding_key=self._forwarding_key)
        try:
            server = partial(Server, settings, monotonic(), replays=self._listed_replays)
            if not scorekeeper:
                return server()
            return server(high_scores=scorekeeper.best, stored_rooms=scorekeeper.rooms)
        except Exception as error:  # A game can fail in any way.
            raise StartError(f"{settings.game} cannot start: {error!r}; check its options") from error

    def _listed_replays(self) -> list[Row]:
        """Each says where it can be watched, for a client that cannot read the file."""
        where = {
            f"{child.name}_port": child.port for child in self._children if child.name in ("web", "telnet")
        }
        urls = {f"{service.name}_url": service.url for service in self._config.services if service.url}
        return [{**row, **where, **urls} for row in self._storage.listed_replays()]

    def _add_operator(self) -> None:
        try:
            ban_file = BanFile(storage_folder(self._config), self._port)
        except BansError as error:  # Starting without them would let banned people back in.
            raise StartError(str(error)) from None
        self._server.set_bans(Bans(ban_file.bans))
        if self._control:
            self._control.commands |= Operator(
                self._server, self._control, ban_file, self._storage.scorekeeper
            ).commands

    def _make_child(self, service: Service, after_crash: bool) -> Child:
        advice = f"stop what is using it, or give {service.flag} another port"
        listeners = listen_tcp(service.bind, service.port, advice, ORPHAN_SECONDS if after_crash else 0)
        for listener in listeners:
            self._stack.enter_context(listener)
        if not service.forwards:
            return Child(
                service.name, [*service.command, f"--status-socket={self._status_socket}"], listeners
            )
        pending = self._config.settings.limits.connections_per_address
        command = [*service.command, f"--server-port={self._port}", f"--pending-per-address={pending}"]
        command += [f"--replays={replay_folder(self._config)}"] if self._config.settings.record else []
        return Child(service.name, command, listeners, self._forwarding_key)

    def _stop_children(self) -> None:
        for child in self._children:
            child.stop()
        for child in self._children:
            child.reap(self._time_left())
