"""A server's life: take what it needs, say that it is serving, serve, and give everything back."""

import gc
import os
import signal
import socket
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from time import monotonic

from udpgame.games.registry import find_game, game_names
from udpgame.server.core import Server
from udpgame.server.daemon import pidfile
from udpgame.server.daemon.config import Config
from udpgame.server.daemon.log import log, logging_to
from udpgame.server.daemon.loop import Loop
from udpgame.server.daemon.sockets import bind_udp
from udpgame.storage.folders import state_folder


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
        signals = stack.enter_context(_stop_signals(config.foreground))
        sockets = bind_udp(config.bind, config.port, also_loopback=False)
        port = sockets[0].getsockname()[1]
        stack.enter_context(pidfile.holding(config.pid_file or pidfile.usual_pid_file(port)))
        for sock in sockets:
            stack.enter_context(sock)
        log_file = config.log_file or (None if config.foreground else state_folder() / f"{port}.log")
        stack.enter_context(logging_to(log_file))
        for name in game_names():
            with suppress(ValueError):
                find_game(name)
        server = Server(config.settings, monotonic())
        loop = Loop(server, sockets, lambda event: log.info("%s", event))

        def stop() -> None:
            loop.watched.clear()
            server.shut_down(monotonic())

        loop.watched[signals.fileno()] = stop
        if config.attached:
            loop.watched[0] = stop
        gc.freeze()
        announce(Serving(os.getpid(), port, log_file, {}))
        loop.run()


@contextmanager
def _stop_signals(foreground: bool) -> Iterator[socket.socket]:
    """A socket that can be read once a signal has asked for a stop, so that none interrupts a tick."""
    receiver, sender = socket.socketpair()
    with receiver, sender:
        sender.setblocking(False)
        signal.set_wakeup_fd(sender.fileno(), warn_on_full_buffer=False)
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: None)
        # A hang-up means that the terminal has gone, which is nothing to a daemon or under nohup.
        has_terminal = foreground and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN
        signal.signal(signal.SIGHUP, (lambda *_: None) if has_terminal else signal.SIG_IGN)
        try:
            yield receiver
        finally:
            signal.set_wakeup_fd(-1)
