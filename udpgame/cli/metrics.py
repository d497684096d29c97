"""The metrics' process, as the daemon starts it: the status socket, translated for Prometheus."""

import argparse
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from http import HTTPStatus
from http.server import ThreadingHTTPServer
from itertools import accumulate
from pathlib import Path

from prometheus_client import CollectorRegistry, Metric, MetricsHandler
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector

from udpgame.daemon.status import Status, read_status
from udpgame.storage.trouble import Cause

_GAUGES = {
    "players": "Players, not counting the server's bots.",
    "spectators": "Spectators.",
    "bots": "The server's own bots.",
    "connections": "Connections, the lobby's included.",
    "rooms": "Rooms, empty ones included.",
    "draining": "1 while the server admits nobody new, and waits for its players to leave.",
    "load": "The share of a core that goes to players, averaged over about half a second.",
    "uptime_seconds": "Time since the server started.",
    "peak_memory_bytes": "The most memory that the server has held.",
}
_MEASURES = {
    "refusing_rooms": "1 while the server is too busy to open rooms.",
    "refusing_newcomers": "1 while the server is too busy to admit players.",
    "bot_slowdown": "The server's bots think this many times less often than usual.",
    "ticks_per_snapshot": "Above 1, the server is skipping snapshots to save time.",
}
_COUNTERS = {
    "joins": "Connections made.",
    "evictions": "Connections ended for silence.",
    "ticks": "Ticks run, in all rooms.",
    "ticks_skipped": "Ticks missed in a stall.",
    "cpu_seconds": "The server's CPU time, without its children's.",
}
_LABELLED = {
    "datagrams": ("fate", "Datagrams received, sent, and refused by the kernel."),
    "rejections": ("cause", "Datagrams dropped and joins refused."),
}
_STORAGE_GAUGES = {
    "results_pending": "Results that wait in a pending file for the database.",
    "results_unsaved": "Results that are only in memory.",
}
_STORAGE_COUNTERS = {
    "results_lost": "Results that could not be kept at all.",
    "results_told_unsaved": "Results that players were told before they were saved.",
    "database_replacements": "Times that the score file was deleted, replaced or restored.",
    "replays_deleted": "Replays deleted to keep within the budget.",
}
_HISTOGRAMS = {
    "tick_time": ("tick_seconds", "Time to run one room's tick and send its snapshots."),
    "lateness": ("tick_lateness_seconds", "From a tick's deadline to its last snapshot sent."),
}


class StatusCollector(Collector):
    def __init__(self, status_socket: Path) -> None:
        self._status_socket = status_socket
        self._lock = threading.Lock()

    def collect(self) -> Iterator[Metric]:
        with self._lock:
            status = read_status(self._status_socket)
        for key, meaning in _GAUGES.items():
            yield GaugeMetricFamily(f"udpgame_{key}", meaning, status[key])
        for key, meaning in _MEASURES.items():
            yield GaugeMetricFamily(f"udpgame_{key}", meaning, status["measures"][key])
        for key, meaning in _COUNTERS.items():
            yield CounterMetricFamily(f"udpgame_{key}", meaning, status[key])
        for key, (label, meaning) in _LABELLED.items():
            family = CounterMetricFamily(f"udpgame_{key}", meaning, labels=[label])
            for value, count in status[key].items():
                family.add_metric([value], count)
            yield family
        yield from _storage_metrics(status["storage"])
        bounds = [*map(str, status["bucket_bounds"]), "+Inf"]
        for key, (name, meaning) in _HISTOGRAMS.items():
            buckets = list(zip(bounds, accumulate(status[key]["counts"]), strict=True))
            yield HistogramMetricFamily(f"udpgame_{name}", meaning, buckets, status[key]["total"])
        family = CounterMetricFamily("udpgame_service_restarts", "Restarts of a child.", labels=["service"])
        for name, service in status["services"].items():
            family.add_metric([name], service["restarts"])
        yield family


def _storage_metrics(storage: Status) -> Iterator[Metric]:
    for key, meaning in _STORAGE_GAUGES.items():
        yield GaugeMetricFamily(f"udpgame_{key}", meaning, storage[key])
    for key, meaning in _STORAGE_COUNTERS.items():
        yield CounterMetricFamily(f"udpgame_{key}", meaning, storage[key])
    family = GaugeMetricFamily("udpgame_storage_trouble", "1 while it lasts.", labels=["part", "cause"])
    for part in ("scores", "replays"):
        for cause in Cause:
            family.add_metric([part, cause], int(storage["trouble"].get(part, {}).get("cause") == cause))
    yield family


class Handler(MetricsHandler):
    registry = CollectorRegistry()
    timeout = 10

    def do_GET(self) -> None:
        try:
            super().do_GET()
        except OSError:
            with suppress(OSError):
                self.send_error(HTTPStatus.SERVICE_UNAVAILABLE, "the game server does not answer")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--listen-fd", type=int, action="append", required=True)
    parser.add_argument("--status-socket", type=Path, required=True)
    arguments = parser.parse_args()
    Handler.registry.register(StatusCollector(arguments.status_socket))
    for fd in arguments.listen_fd:
        server = ThreadingHTTPServer(("", 0), Handler, bind_and_activate=False)
        server.socket.close()
        server.socket = socket.socket(fileno=fd)
        threading.Thread(target=server.serve_forever, args=(None,), daemon=True).start()
    sys.stdin.read()


if __name__ == "__main__":
    main()
