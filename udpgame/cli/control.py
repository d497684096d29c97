"""`udpgame status`, `stop` and `drain`, for a server on this host."""

import argparse
import json
import os
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

from udpgame.cli.command import CommandError, Parser, Subparsers, add_command, path, port
from udpgame.cli.storage_report import report_unstored, status_lines
from udpgame.daemon.control import ControlError, control_socket_path, send_command
from udpgame.daemon.pidfile import default_pid_file, is_held, read_report, running_pid
from udpgame.daemon.stats import Histogram
from udpgame.daemon.status import Status, read_status, status_socket_path
from udpgame.storage.folders import state_folder

STOP_SECONDS = 10.0


def register(subparsers: Subparsers) -> None:
    status = add_command(subparsers, "status", _status, "show how a server is doing", "udpgame status 8989")
    summary = "give every player their score, and stop a server"
    stop = add_command(subparsers, "stop", _stop, summary, "udpgame stop 8989")
    summary = "admit nobody new, and stop a server when its last player has left"
    drain = add_command(subparsers, "drain", _drain, summary, "udpgame drain 8989 --wait")
    for parser in (status, stop, drain):
        add_local_server_arguments(parser)
    status.add_argument("--json", action="store_true", help="print every figure as one JSON object")
    drain.add_argument("--wait", action="store_true", help="return only when the server has stopped")


def add_local_server_arguments(parser: Parser) -> None:
    parser.add_argument("port", metavar="PORT", type=port, help="the server's UDP port")
    parser.add_argument("--pidfile", metavar="F", type=path, help="the server's, if it was given one")


def run_on_server(arguments: argparse.Namespace, command: str, **values: object) -> Any:
    """Have the server that the arguments name carry out one of its `ControlServer.commands`."""
    with _server(arguments) as (pid_file, _):
        _status_of(pid_file, arguments.port)
        try:
            return send_command(control_socket_path(pid_file), command, **values)
        except ControlError as error:
            raise CommandError(str(error)) from None
        except FileNotFoundError:
            raise CommandError("that server is of an earlier version; restart it to upgrade it") from None


def _status(arguments: argparse.Namespace) -> int:
    with _server(arguments) as (pid_file, _):
        status = _status_of(pid_file, arguments.port)
    print(json.dumps(status) if arguments.json else _format_status(status))
    return 0


def _stop(arguments: argparse.Namespace) -> int:
    with _server(arguments) as (pid_file, pid), open(pid_file, "rb") as file:
        if arguments.pidfile:
            with suppress(OSError):  # Check the port, but stop a server that does not answer.
                _status_of(pid_file, arguments.port)
        os.kill(pid, signal.SIGTERM)
        deadline = time.monotonic() + STOP_SECONDS
        while is_held(file):
            if time.monotonic() > deadline:
                raise CommandError(f"pid {pid} has not stopped in {STOP_SECONDS:g} s; try: kill -9 {pid}")
            time.sleep(0.02)
        report = read_report(file)
    print(f"Stopped the server on port {arguments.port}, pid {pid}.", flush=True)
    report_unstored(report)
    return 0


def _drain(arguments: argparse.Namespace) -> int:
    with _server(arguments) as (pid_file, pid):
        file = open(pid_file, "rb")  # noqa: SIM115 (a server with no players removes it at once)
    with file:
        players = run_on_server(arguments, "drain")
        when = f"when the last player has left ({players} now)" if players else "now, as it has no players"
        print(f"The server on port {arguments.port} admits nobody new, and stops {when}.", flush=True)
        if arguments.wait:
            while is_held(file):
                time.sleep(0.1)
            print(f"The server on port {arguments.port}, pid {pid}, has stopped.", flush=True)
            report_unstored(read_report(file))
    return 0


@contextmanager
def _server(arguments: argparse.Namespace) -> Iterator[tuple[Path, int]]:
    """The server's pid file and pid."""
    try:
        pid_file = arguments.pidfile or default_pid_file(arguments.port)
    except OSError as error:
        raise CommandError(f"{error}; give the server's --pidfile") from None
    try:
        if not (pid := running_pid(pid_file)):
            raise CommandError(f"no server is running on port {arguments.port}; {_hint(arguments.pidfile)}")
        yield pid_file, pid
    except PermissionError:
        raise CommandError(f"{pid_file} is another user's; run this as the server's user") from None
    except TimeoutError:
        raise CommandError(f"the server, pid {pid}, does not answer; is it suspended?") from None
    except OSError as error:
        raise CommandError(f"cannot reach the server of {pid_file}: {error.strerror or error}") from None


def _status_of(pid_file: Path, expected_port: int) -> Status:
    status = read_status(status_socket_path(pid_file))
    if status["port"] != expected_port:
        raise CommandError(f"{pid_file} belongs to the server on port {status['port']}, not {expected_port}")
    return status


def _hint(given: Path | None) -> str:
    if given:
        return f"none holds {given}"
    if ports := sorted(file.stem for file in state_folder().glob("*.pid") if running_pid(file)):
        return f"you have one on port {', '.join(ports)}"
    return "if it was started with --pidfile, give that too"


def _format_status(status: Status) -> str:
    def counts(figures: Status, *keys: str) -> str:
        return ", ".join(f"{key} {figures[key]:,}" for key in keys or sorted(figures)) or "none"

    megabytes = status["peak_memory_bytes"] / 1e6
    lines = {
        "now": counts(status, "players", "spectators", "bots", "rooms", "connections"),
        "in all": counts(status, "joins", "evictions", "ticks") + f", skipped {status['ticks_skipped']:,}",
        "tick time": _format_times(Histogram(**status["tick_time"])),
        "lateness": _format_times(Histogram(**status["lateness"])),
        "datagrams": counts(status["datagrams"]),
        "rejected": counts(status["rejections"]),
        "process": f"CPU {status['cpu_seconds']:.1f} s, peak memory {megabytes:.0f} MB",
    }
    if "load" in status:
        lines["load"] = f"{status['load']:.0%} of a core" + (status["busy"] and f"; BUSY: {status['busy']}")
    if storage := status.get("storage"):  # A server of an older release has none.
        lines |= status_lines(storage)
    if status.get("draining"):
        lines["draining"] = "it admits nobody new, and stops when the last player has left"
    if agones := status.get("agones"):
        lines["Agones"] = f"FAILING: {agones['error']}" if agones["error"] else agones["state"] or "starting"
    for name, service in status["services"].items():
        state = f"pid {service['pid']}" if service["pid"] else "DOWN (see the log)"
        lines[name] = f"TCP port {service['port']}, {state}, restarts {service['restarts']}"
    uptime = timedelta(seconds=int(status["uptime_seconds"]))
    title = f"Serving {status['game']} on UDP port {status['port']}, pid {status['pid']}, up {uptime}."
    return "\n".join([title, *(f"  {label + ':':11} {text}" for label, text in lines.items())])


def _format_times(times: Histogram) -> str:
    if not (samples := sum(times.counts)):
        return "no tick yet"
    mean, p99, longest = (
        1000 * seconds for seconds in (times.total / samples, times.quantile(0.99), times.longest)
    )
    return f"mean {mean:.2f} ms, 99% within {p99:.2f} ms, longest {longest:.2f} ms"
