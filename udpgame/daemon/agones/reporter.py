"""The threads that call the sidecar. The loop never waits for them, so no sidecar can delay a tick."""

import threading
from collections.abc import Callable
from contextlib import suppress
from time import monotonic

from udpgame.daemon.agones.lifecycle import Lifecycle, Occupancy
from udpgame.daemon.agones.sidecar import Sidecar, SidecarError
from udpgame.daemon.config import AgonesConfig
from udpgame.daemon.control import ControlServer
from udpgame.daemon.log import log
from udpgame.server.core import Server

INTERVAL_SECONDS = 1.0


class AgonesReporter:
    def __init__(self, config: AgonesConfig, server: Server, control: ControlServer) -> None:
        self._server = server
        self._on_loop = control.on_loop
        self._sidecar = Sidecar(config.port)
        self._lifecycle = Lifecycle(self._sidecar, config.idle_seconds)
        self._errors = {"health": "", "state": ""}
        """The last failure of each thread, until it succeeds again."""
        self._stopped = threading.Event()
        self._shutdown = threading.Thread(target=self._send_shutdown, name="agones-shutdown", daemon=True)

    def start(self) -> None:
        """Health has its own thread, so that slow updates cannot get a good server replaced."""
        for name, call in (("health", self._send_health), ("state", self._update_state)):
            threading.Thread(
                target=self._repeat, args=(name, call), name=f"agones-{name}", daemon=True
            ).start()

    def shut_down(self) -> None:
        """Tell Agones that the server has stopped on purpose."""
        self._stopped.set()
        self._shutdown.start()

    def close(self, seconds: float) -> None:
        self._stopped.set()
        if self._shutdown.is_alive():
            self._shutdown.join(seconds)

    def describe(self) -> dict[str, str]:
        return {"state": self._lifecycle.state, "error": self._errors["state"] or self._errors["health"]}

    def _repeat(self, name: str, call: Callable[[], None]) -> None:
        with suppress(OSError):  # From `on_loop`, once the daemon has closed its sockets.
            while not self._stopped.is_set():
                try:
                    call()
                    self._note_result(name, "")
                except SidecarError as error:
                    self._note_result(name, str(error))
                self._stopped.wait(INTERVAL_SECONDS)

    def _note_result(self, name: str, error: str) -> None:
        if error and error != self._errors[name]:
            log.warning("cannot report the %s to Agones, and will keep trying: %s", name, error)
        elif self._errors[name] and not error:
            log.info("reporting the %s to Agones works now", name)
        self._errors[name] = error

    def _send_health(self) -> None:
        self._on_loop(lambda: None)  # A loop that is stuck never answers, so Agones replaces the server.
        self._sidecar.health()

    def _update_state(self) -> None:
        before = self._lifecycle.state
        emptied = self._lifecycle.update(self._on_loop(self._occupancy), monotonic())
        if self._lifecycle.state != before:
            log.info("in Agones, this server is %r", self._lifecycle.state)
        if emptied:
            log.info("this server was allocated, and is now empty")
            self._on_loop(lambda: self._server.drain(monotonic()))  # Somebody may just have joined.

    def _occupancy(self) -> Occupancy:
        server, rooms = self._server, self._server.rooms.numbers
        return Occupancy(
            connections=len(server.connections),
            joins=server.counters.joins,
            players=sum(len(room.players) for room in rooms),
            public_rooms=sum(not (room.named or room.empty) for room in rooms),
            named_rooms=frozenset(room.name.casefold() for room in rooms if room.named),
            busy=server.overload.measures.refusing_rooms,
            draining=server.draining,
        )

    def _send_shutdown(self) -> None:
        try:
            self._sidecar.shutdown()
        except SidecarError as error:
            log.warning("cannot report the shutdown to Agones: %s", error)
