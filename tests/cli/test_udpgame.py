import csv
import json

import pytest

from tests.daemon.players import Player
from tests.real_server import eventually, real_server
from udpgame.cli.main import main
from udpgame.storage.batch import Batch, Entry
from udpgame.storage.folders import data_folder
from udpgame.storage.scores import FILE_NAME, ScoreTable


def store(*entries):
    data_folder().mkdir(parents=True)
    table = ScoreTable(data_folder() / FILE_NAME)
    table.store([Batch("run", 1, [Entry(*entry, "2030-01-02T03:04:05+00:00") for entry in entries])])
    table.close()


@pytest.mark.parametrize("command", [[], ["status"], ["stop"], ["rooms"], ["scores"], ["kick"], ["ban"]])
def test_each_command_has_an_example_and_a_version(command, capsys):
    for flag, words in (("--help", "example:\n  udpgame"), ("--version", "udpgame 0.")):
        with pytest.raises(SystemExit, match="0"):
            main([*command, flag])
        assert words in capsys.readouterr().out


def test_a_mistyped_flag_is_answered_by_its_own_command(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["scores", "--datadir", "d"])
    assert capsys.readouterr().err.endswith("did you mean --data-dir? (see `udpgame scores --help`)\n")


def test_rooms_are_listed_however_many_and_only_with_the_secret(udpgame, tmp_path):
    (secret := tmp_path / "secret").write_text("sesame")
    with real_server("--secret-file", secret, "--timeout", 60, period=5) as server:
        names = [f"部屋{number}" for number in range(70)]
        players = [Player(server.port, secret=b"sesame", room=name) for name in names]
        rooms = json.loads(udpgame("rooms", *server.address, "--secret-file", secret, "--json"))
        assert [room["name"] for room in rooms] == ["main", *names]
        assert udpgame("rooms", *server.address, "--secret-file", secret).splitlines()[:3] == [
            "name    game  players  bots  spectators",
            "main    grid        0     0           0",
            "部屋0   grid        1     0           0",
        ]
        assert "secret" in udpgame("rooms", *server.address, status=1)
        assert json.loads(udpgame("status", server.port, "--json"))["players"] == 70
        assert f"you have one on port {server.port}" in udpgame("status", 1, status=1)
        for player in players:
            player.leave()


def test_a_player_is_on_the_table_and_the_servers_bots_are_not(udpgame):
    assert udpgame("scores").startswith("No scores yet")
    with real_server("--bots", 2) as server:
        player = Player(server.port, name="ann")
        player.until_tick(1)
        player.leave()
        eventually(lambda: "ann" in udpgame("scores"))
    assert [row["name"] for row in json.loads(udpgame("scores", "--json"))] == ["ann"]


def test_challenges_are_listed_with_their_points(udpgame):
    store(("maze", "ann", 0.2, "challenge 1"), ("maze", "ann", 0.3, "challenge 2"), ("grid", "bob", 4, ""))
    _, line = udpgame("scores", "--game", "MAZE").splitlines()
    assert line.split()[:3] == ["maze", "ann", "0.5"]
    assert "challenge 1 (0.2), challenge 2 (0.3)" in line
    assert udpgame("scores", "--game", "crash", "--json") == "[]\n"
    assert "the games are" in udpgame("scores", "--game", "chess", status=1)


def test_names_stay_text_in_a_spreadsheet(udpgame):
    names = {
        "=1+1": "'=1+1",
        "+1": "'+1",
        "-1": "'-1",
        "@a": "'@a",
        "a;=1": "a;'=1",
        'a,"b': 'a,"b',
        "é": "é",
    }
    store(*(("grid", name, -1, "") for name in names))
    rows = list(csv.DictReader(udpgame("scores", "--csv").splitlines()))
    assert [(row["name"], row["score"]) for row in rows] == [(safe, "-1") for safe in names.values()]
    assert [row["name"] for row in json.loads(udpgame("scores", "--json"))] == list(names)


def test_a_wrong_folder_or_file_is_named(udpgame, tmp_path):
    assert "is not a folder" in udpgame("scores", "--data-dir", tmp_path / "typo", status=1)
    (tmp_path / FILE_NAME).write_text("name,score\n" * 20)
    assert "not a score table" in udpgame("scores", "--data-dir", tmp_path, status=1)
