import asyncio
import os
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from client_urwid.screen import local
from tests.client_urwid.pty_client import COMMAND
from tests.ports import reserve_port
from tests.real_server import MAX_WAIT, real_server
from udpgame import Goodbye, connect
from udpgame.app.summary import ExitSummary
from udpgame.cli.client_flags import build_parser, parse_arguments
from udpgame.cli.gameclient import main
from udpgame.cli.hosting import address_of, find_server
from udpgame.cli.saved_name import load_name, save_name
from udpgame.storage.folders import state_folder


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("127.0.0.1:8989 9000", "already has a port"),
        ("127.0.0.1 70000", "65535"),
        ("--serve 70000", "65535"),
        ("Crash", "gameclient379 --game crash"),
        ("duel.replay", "gameclient379 --replay duel.replay"),
        ("--Lobby", "did you mean --lobby?"),
        ("--json", "--json (see"),
        ("--game chess", "the games are: grid"),
        ("--name " + "n" * 26, "1 to 25"),
        ("--name #1", "cannot start with #"),
        ("--replay a --watch", "cannot go with --watch"),
        ("--projector --display json", "use --watch"),
        ("--projector --lobby", "cannot go with --lobby"),
        ("--lobby --display json", "udpgame rooms"),
    ],
)
def test_a_usage_error_is_one_line(arguments, words, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(arguments.split())
    (line,) = capsys.readouterr().err.splitlines()
    assert words in line


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("", "not a terminal"),
        ("--display json --secret-file {missing}", "cannot read the secret file"),
        ("--display json --trace {missing}", "cannot write the trace"),
        ("--display json --replay {missing}", "cannot read the replay"),
    ],
)
def test_a_failure_is_one_line(arguments, words, capfd, tmp_path):
    assert main(arguments.format(missing=tmp_path / "no" / "file").split()) == 1
    (line,) = capfd.readouterr().err.splitlines()
    assert words in line


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("--serve 9000", (None, 9000, "")),
        ("--serve ::1 9000 --game crash", ("::1", 9000, "friends")),
        ("--serve --game crash --room den", (None, None, "den")),
        ("--serve --game crash --lobby", (None, None, "")),
        ("--serve --game crash --watch", (None, None, "")),
        ("--serve --projector", (None, None, "friends")),
        ("--game crash", (None, None, "")),
    ],
)
def test_where_a_host_serves_and_in_which_room(arguments, expected):
    parsed = parse_arguments(build_parser(), arguments.split())
    assert (parsed.host, parsed.port, parsed.room) == expected


def test_a_friend_who_gives_only_the_address_meets_the_host():
    async def room_of_friend(server):
        async with connect(server.host, server.port) as friend:
            return friend.welcome.room, friend.welcome.game

    arguments = parse_arguments(build_parser(), ["--serve", "--game", "crash"])
    arguments.host, arguments.port = "127.0.0.1", reserve_port()
    with find_server(arguments) as server:
        assert asyncio.run(room_of_friend(server)) == (arguments.room, "crash")
    assert address_of(arguments, server, "friends") == f"gameclient379 127.0.0.1 {server.port}"
    elsewhere = server._replace(host="192.0.2.1", port=8989)
    assert address_of(arguments, elsewhere, "friends") == "gameclient379 192.0.2.1 8989"
    assert address_of(arguments, elsewhere, "my den") == "gameclient379 192.0.2.1 8989 --room 'my den'"


@pytest.mark.parametrize(
    ("variables", "unicode"),
    [
        ({"LANG": "C"}, False),
        ({"LANG": "C.UTF-8", "LC_ALL": "C"}, False),
        ({"LANG": "xx_XX.ISO-8859-1"}, False),
        ({"LANG": "C", "LC_ALL": "xx_XX.utf8"}, True),
        ({}, True),
    ],
)
def test_where_python_assumes_utf8_the_users_locale_decides(variables, unicode, monkeypatch):
    monkeypatch.setattr(local, "sys", SimpleNamespace(flags=SimpleNamespace(utf8_mode=1)))
    monkeypatch.setattr(local, "locale", SimpleNamespace(getencoding=lambda: "UTF-8"))
    monkeypatch.setattr(local, "os", SimpleNamespace(environ=variables))
    assert local.supports_utf8() == unicode


def test_a_name_is_remembered_without_its_secret():
    save_name("Åsa#sesame")
    assert load_name() == "Åsa"
    assert (state_folder() / "client.json").read_text() == '{"version": 1, "name": "\\u00c5sa"}\n'


@pytest.mark.parametrize("content", ["", "[]", '{"version": 1, "name": 3}', '{"version": 2, "name": "bo"}'])
def test_an_unusable_name_file_gives_the_login_name(content, monkeypatch):
    monkeypatch.setenv("LOGNAME", "ada")
    state_folder().mkdir(parents=True)
    (state_folder() / "client.json").write_text(content)
    assert load_name() == "ada"


def test_a_lost_link_is_a_failure_that_still_gives_the_last_score():
    summary = ExitSummary.after(Goodbye("timeout", 1234567.0, link_lost=True), played=True)
    assert summary.lines == ("Final score: 1234567",)
    assert "the link was lost" in summary.failure


def test_the_name_needs_no_home_folder(monkeypatch):
    def no_home():
        raise RuntimeError("Could not determine home directory.")

    monkeypatch.delenv("XDG_STATE_HOME")
    monkeypatch.setenv("LOGNAME", "ada")
    monkeypatch.setattr(Path, "home", no_home)
    save_name("bo")
    assert load_name() == "ada"


def test_a_fifo_in_place_of_the_name_file_is_ignored(monkeypatch):
    monkeypatch.setenv("LOGNAME", "ada")
    state_folder().mkdir(parents=True)
    os.mkfifo(state_folder() / "client.json")
    save_name("bo")
    assert load_name() == "ada"


def test_a_fifo_that_nobody_reads_is_refused_as_a_trace(capfd, tmp_path):
    os.mkfifo(fifo := tmp_path / "trace")
    assert main(["--display", "json", "--trace", str(fifo)]) == 1
    assert f"{fifo}: nothing is reading that pipe" in capfd.readouterr().err


def play_json(server, *flags, redirect=""):
    command = [*COMMAND, *map(str, [*server.address, "--display", "json", *flags])]
    command = ["sh", "-c", f'exec "$@" {redirect}', "sh", *command]
    return subprocess.run(command, input="", capture_output=True, text=True, timeout=MAX_WAIT)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_ends_the_trace_and_not_the_game():
    with real_server() as server:
        done = play_json(server, "--trace", "/dev/full")
    assert '"goodbye"' in done.stdout
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1 and "/dev/full: No space left" in line


def test_a_pipe_that_is_read_can_take_the_trace():
    with real_server() as server:
        done = play_json(server, "--trace", "/dev/stderr")
    assert done.returncode == 0 and ",up,hello," in done.stderr


def test_with_standard_output_closed_no_json_goes_into_the_trace(tmp_path):
    with real_server() as server:
        done = play_json(server, "--trace", tmp_path / "trace", redirect=">&-")
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1 and "standard output" in line
    assert "event" not in (tmp_path / "trace").read_text()
