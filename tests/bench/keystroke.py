"""The files whose functions run for one grid keystroke: `python -m tests.bench.keystroke`.

A real server and two real terminal clients run under a profiler. One player moves, and the calls are followed
from the read of that key to the write of the other player's frame. Timers, such as heartbeats, also fire now
and then, so this is done several times, and only the functions that ran every time are listed.
"""

import json
import os
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from tests.client_urwid.pty_client import pty_client
from tests.real_server import real_server

TRACER = "tests.bench.keystroke_tracer"
KEYS = "lj" * 6
BOARD = {"size": 4, "seed": 471, "period": 0.23}
"""The first player can step right and left. The period is not a multiple of any of the server's timers."""
STAGES = ("The first client sends", "The server receives", "The server ticks", "The second client draws")


class Call(NamedTuple):
    time: float
    file: str
    function: str
    """A system call ends in (), and its file is the caller's."""


@contextmanager
def traced(command, output):
    """Within this, `real_server` and `pty_client` start that command under the profiler."""
    with (
        patch.dict(os.environ, TRACED_COMMAND=command, TRACE_FILE=str(output)),
        patch("tests.client_urwid.pty_client.COMMAND", [sys.executable, "-m", TRACER]),
    ):
        yield


def play(server_file, sender_file, receiver_file):
    """Returns the time just before each key was typed."""
    times = []
    with (
        traced("gameserver379", server_file),
        real_server(**BOARD, module=TRACER) as server,
        traced("gameclient379", sender_file),
        pty_client(*server.address, "--name", "sender") as sender,
    ):
        sender.until("Score 0")
        with traced("gameclient379", receiver_file), pty_client(*server.address) as receiver:
            receiver.until("sender")
            for key in KEYS:
                times.append(time.monotonic())
                sender.type(key)
                for client in (receiver, sender):
                    client.until(">" if key == "l" else "<")
            for client in (sender, receiver):
                client.type("x")
                client.ended()
    return times


def first(calls, after, *functions):
    return next(call.time for call in calls if call.time > after and call.function in functions)


def last(calls, before, *functions):
    return next(call.time for call in reversed(calls) if call.time < before and call.function in functions)


def between(calls, start, end):
    return [(call.file, call.function) for call in calls if start <= call.time <= end]


def follow(typed, server, sender, receiver):
    """The calls of each stage, for the key that was typed at that time."""
    key_read = first(sender, typed, "read()")
    command_sent = first(sender, key_read, "sendto()")
    kept = first(server, command_sent, "Connection._receive_command", "Server._receive_command")
    stepped = first(server, kept, "GridRules.step")
    snapshots_sent = last(server, first(server, stepped, "select()"), "sendto()", "sendmsg()")
    snapshot_read = first(receiver, stepped, "recv()")
    return (
        between(sender, key_read, command_sent),
        between(server, last(server, kept, "recvmsg()"), first(server, kept, "recvmsg()", "Server.advance")),
        between(server, last(server, stepped, "Server.advance"), snapshots_sent),
        between(receiver, snapshot_read, first(receiver, snapshot_read, "write()")),
    )


def functions_by_file(runs):
    """Those that are in every run, in the order of their first call."""
    files = {}
    always = set.intersection(*map(set, runs))
    for file, function in dict.fromkeys(runs[-1]):
        if (file, function) in always and "<" not in function.replace("<locals>", ""):
            files.setdefault(file, []).append(function)
    return files


def main(folder):
    outputs = [folder / name for name in ("server.json", "sender.json", "receiver.json")]
    times = play(*outputs)
    traces = [[Call(*call) for call in json.loads(output.read_text())] for output in outputs]
    keystrokes = [follow(typed, *traces) for typed in times]
    numbers = {}
    for stage, runs in zip(STAGES, zip(*keystrokes, strict=True), strict=True):
        print(stage)
        for file, functions in functions_by_file(runs).items():
            number = numbers.setdefault(file, len(numbers) + 1)
            print(f"  {number:2}  {file:38}{', '.join(functions)}")
    print(f"{len(numbers)} files")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(XDG_STATE_HOME=folder, XDG_DATA_HOME=folder, XDG_CONFIG_HOME=folder)
        main(Path(folder))
