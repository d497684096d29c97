import asyncio
import json
import os
import signal
import subprocess
from contextlib import contextmanager, suppress
from select import select

import pytest

import udpgame
from tests.checkout import command_path
from tests.displays.recording import record
from tests.real_server import MAX_WAIT, eventually, real_server
from udpgame.client.sockets import Sockets
from udpgame.displays import lines
from udpgame.games import ActionSet
from udpgame.protocol.wire import Kind
from udpgame.server.settings import Settings

CLIENT = command_path("gameclient379")
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


def command(server, *flags):
    return [CLIENT, server.host, str(server.port), "--display", "json", *flags]


def script(server, text, *flags):
    done = subprocess.run(command(server, *flags), input=text, capture_output=True, timeout=MAX_WAIT)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()], done.stderr.decode()


@contextmanager
def client(server, **pipes):
    with subprocess.Popen(command(server), **PIPES | pipes) as process:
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
        assert (process.wait(MAX_WAIT), process.stderr.read()) == (0, b"")


def test_a_reader_that_goes_away_is_no_error():
    with real_server() as server, client(server) as process:
        process.stdout.close()
        assert (process.wait(MAX_WAIT), process.stderr.read()) == (0, b"")
        eventually(lambda: "left" in server.log)


@contextmanager
def full_pipe(blocking=True):
    """The writing end of a pipe that nobody reads."""
    reading, writing = os.pipe()
    with open(reading), open(writing):
        os.set_blocking(writing, False)
        with suppress(BlockingIOError):
            while True:
                os.write(writing, bytes(4096))
        os.set_blocking(writing, blocking)
        yield writing


@pytest.mark.parametrize("blocking", [True, False])
def test_a_signal_ends_it_even_if_nobody_reads(blocking):
    with real_server() as server, full_pipe(blocking) as pipe, client(server) as observer:
        with subprocess.Popen(command(server), **PIPES | {"stdout": pipe}) as process:
            try:
                process.stdin.write(b"fire\n")
                process.stdin.flush()
                until(observer, lambda event: event["shots"])
                process.terminate()
                assert (process.wait(MAX_WAIT), process.stderr.read()) == (0, b"")
            finally:
                process.kill()
        eventually(lambda: "left" in server.log)


def test_unread_warnings_do_not_stop_the_game():
    with real_server() as server, full_pipe() as pipe, client(server, stderr=pipe) as process:
        process.stdin.write(b"fire\njump\n")
        process.stdin.flush()
        eventually(lambda: select([process.stdout], [], [], 0)[0] and b'"ack":1' in process.stdout.read1())
        process.terminate()
        assert process.wait(MAX_WAIT) == 0


def test_an_input_that_would_block_has_not_ended():
    reading, writing = os.pipe()
    os.set_blocking(reading, False)
    with open(reading), open(writing), real_server() as server, client(server, stdin=reading) as process:
        until(process, lambda event: event["tick"] >= 5)
        os.write(writing, b"fire\n")
        assert until(process, lambda event: event["ack"])["shots"]


def test_the_tail_of_a_long_line_is_no_action_and_the_last_line_needs_no_ending():
    with real_server() as server:
        events, errors = script(server, b"#" * 4096 + b"fire\nleft\rup", "--lockstep")
    assert (events[-2]["ack"], errors.count("ignored")) == (2, 1)


@pytest.mark.parametrize("lockstep", [False, True])
def test_a_command_sent_once_and_lost_is_not_waited_for_for_ever(monkeypatch, capfd, lockstep):
    async def two_lines():
        yield "up"
        yield "fire"

    async def play(server):
        async with udpgame.connect(*server.address, delivery="once", lockstep=lockstep) as connection:
            return await asyncio.wait_for(lines.play(connection, "", lambda event: ""), MAX_WAIT)

    send = Sockets.send
    monkeypatch.setattr(Sockets, "send", lambda self, data: data[0] == Kind.COMMAND or send(self, data))
    monkeypatch.setattr(lines, "_input_lines", two_lines)
    with real_server() as server:
        monkeypatch.setattr(lines, "GRACE_SECONDS", 0.1 - Settings.timeout / 2)
        assert asyncio.run(play(server)).reason == "left"
    assert "--delivery once does not repeat it" in capfd.readouterr().err


def test_a_closed_output_is_a_failure_of_one_line():
    with real_server() as server:
        without_output = ["sh", "-c", 'exec "$@" >&-', "sh", *command(server)]
        done = subprocess.run(without_output, input=b"", capture_output=True, timeout=MAX_WAIT)
    assert (done.returncode, done.stderr.count(b"\n")) == (1, 1)


def test_a_replay_opens_as_watching_does(tmp_path):
    played = [CLIENT, "--replay", record(tmp_path, "grid", 1), "--display", "json"]
    first = subprocess.check_output(played, timeout=MAX_WAIT).splitlines()[0]
    with real_server() as server:
        (welcome, *_), _ = script(server, b"", "--watch")
    assert json.loads(first) == {**welcome, "period": 0.2}


@pytest.mark.parametrize(
    ("actions", "sent"),
    [
        (("fire", "close", "space"), ["close", "space", "fire"]),
        (("fire", "close X"), []),
        (("fire", "close", "quit"), ["close", "fire", "fire", "quit", "fire"]),
    ],
)
def test_a_games_own_action_comes_before_the_displays_word(monkeypatch, actions, sent):
    async def input_lines():
        for line in ("close", "space", "fire", "quit", "fire"):
            yield line

    async def play(server):
        async with udpgame.connect(*server.address) as connection:
            connection.send = lambda words: seen.append(ActionSet(actions).parse(words).name)
            return await asyncio.wait_for(lines.play(connection, "", lambda event: ""), MAX_WAIT)

    seen = []
    monkeypatch.setattr(lines, "_input_lines", input_lines)
    with real_server() as server:
        assert asyncio.run(play(server)).reason == "left"
    assert seen == sent
