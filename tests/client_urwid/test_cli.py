from types import SimpleNamespace

import pytest

from client_urwid.arguments import build_parser, parse_arguments
from client_urwid.cli import main
from client_urwid.parting import Parting
from client_urwid.remembered import recall_name, remember_name
from client_urwid.screen import local
from udpgame import Goodbye
from udpgame.storage.folders import state_folder


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("127.0.0.1:8989", "with a space between"),
        ("127.0.0.1 70000", "65535"),
        ("--serve 70000", "65535"),
        ("Crash", "gameclient379 --game crash"),
        ("duel.replay", "gameclient379 --replay duel.replay"),
        ("--Lobby", "did you mean --lobby?"),
        ("--json", "--json (see"),
        ("--game chess", "the games are: grid"),
        ("--name " + "n" * 26, "1 to 25"),
        ("--replay a --watch", "cannot go with --watch"),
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
        ("--game crash", (None, None, "")),
    ],
)
def test_where_a_host_serves_and_in_which_room(arguments, expected):
    parsed = parse_arguments(build_parser(), arguments.split())
    assert (parsed.host, parsed.port, parsed.room) == expected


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
    assert local.knows_utf8() == unicode


def test_a_name_is_remembered_without_its_secret():
    remember_name("Åsa#sesame")
    assert recall_name() == "Åsa"
    assert (state_folder() / "client.json").read_text() == '{"version": 1, "name": "\\u00c5sa"}\n'


@pytest.mark.parametrize("content", ["", "[]", '{"version": 1, "name": 3}', '{"version": 2, "name": "bo"}'])
def test_an_unusable_memory_gives_the_login_name(content, monkeypatch):
    monkeypatch.setenv("LOGNAME", "ada")
    state_folder().mkdir(parents=True)
    (state_folder() / "client.json").write_text(content)
    assert recall_name() == "ada"


def test_a_lost_link_is_a_failure_that_still_gives_the_last_score():
    parting = Parting.after(Goodbye("timeout", 1234567.0, link_lost=True), played=True)
    assert parting.lines == ("Final score: 1234567",)
    assert "the link was lost" in parting.failure
