import json
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.real_server import PATIENCE, eventually, real_server

CLIENT = Path(sys.executable).with_name("gameclient379")
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


def command(server, *flags):
    return [CLIENT, server.host, str(server.port), "--display", "json", *flags]


def script(server, text, *flags):
    done = subprocess.run(command(server, *flags), input=text, capture_output=True, timeout=PATIENCE)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()], done.stderr.decode()


@contextmanager
def client(server):
    with subprocess.Popen(command(server), **PIPES) as process:
        try:
            assert json.loads(process.stdout.readline())["event"] == "welcome"
            yield process
        finally:
            process.kill()


def until(process, wanted):
    return next(event for line in process.stdout if wanted(event := json.loads(line)))


def test_a_session_from_welcome_to_goodbye():
    with real_server(size=1000) as server:
        (welcome, *snapshots, goodbye), _ = script(server, b"left\nleft\ndown\nfire\n", "--lockstep")
    x, y = welcome["x"] - 2, welcome["y"] + 1
    assert welcome.items() >= {"event": "welcome", "id": 1, "game": "grid", "size": 1000}.items()
    last = next(snapshot for snapshot in snapshots if snapshot["ack"] == 4)
    assert last["players"] == [{"id": 1, "x": x, "y": y, "facing": "down", "score": 0}]
    assert last["shots"] == [
        {"by": 1, "tick": last["tick"], "cells": [[x, y + 1], [x, y + 2]], "victims": []}
    ]
    assert goodbye == {"event": "goodbye", "reason": "left", "score": 0}


def test_within_a_tick_the_last_action_wins():
    with real_server(size=1000, period=1.5) as server, client(server) as process:
        (before,) = until(process, lambda event: event["event"] == "snapshot")["players"]
        process.stdin.write(b"left\nleft\ndown\nfire\ndown\n")
        process.stdin.flush()
        after = until(process, lambda event: event["ack"])
    assert (after["ack"], after["shots"]) == (5, [])
    assert after["players"] == [before | {"y": before["y"] + 1, "facing": "down"}]


def test_input_is_read_as_people_save_it_and_a_bad_line_is_named():
    with real_server() as server:
        events, errors = script(
            server, b"\xef\xbb\xbfUP\r\n\r\n jump \r\nSpace\r\nclose\r\nup\r\n", "--lockstep"
        )
    assert events[-2]["ack"] == 2
    assert errors == "ignored: unknown action 'jump'; use one of: up, down, left, right, fire\n"


def test_leaving_waits_for_no_tick():
    with real_server(period=60) as server:
        events, _ = script(server, b"quit\n")
    assert events[-1]["reason"] == "left"


@pytest.mark.parametrize("reason", ["left", "shutdown"])
def test_a_signal_to_either_side_ends_with_the_score(reason):
    with real_server() as server, client(server) as process:
        until(process, lambda event: event["event"] == "snapshot")
        (process if reason == "left" else server.process).send_signal(signal.SIGTERM)
        assert until(process, lambda event: event["event"] == "goodbye")["reason"] == reason
        assert (process.wait(PATIENCE), process.stderr.read()) == (0, b"")


def test_a_reader_that_goes_away_is_no_error():
    with real_server() as server, client(server) as process:
        process.stdout.close()
        assert (process.wait(PATIENCE), process.stderr.read()) == (0, b"")
        eventually(lambda: "left" in server.log)
