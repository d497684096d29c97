"""A released client plays on today's server, and today's client on a released server."""

import sys

import pytest

from tests.releases.versions import TODAY, Version

GAMES = ("grid", "crash", "henry", "maze", "shooter")
OPTIONS = ("maze.spectators=true", "maze.size=7x5", "crash.wait=0", "henry.wait=0")
WELCOME_KEYS = {"grid": {"size", "x", "y"}, "crash": {"width", "height"}, "henry": {"width", "height"}}


@pytest.fixture(params=["released client", "released server"])
def client_and_server(request, release):
    if request.param == "released client":
        return release, TODAY
    if sys.version_info >= (3, 15) and (release.root / "udpgame-0.1.0.dist-info").exists():
        pytest.skip("the server of 0.1.0 passes sqlite3.connect its timeout by position, which 3.15 refuses")
    return TODAY, release


def test_every_game_is_played_watched_and_left_with_a_score(client_and_server, tmp_path):
    client, server = client_and_server
    options = [f"--set={option}" for option in OPTIONS]
    with server.serve(*options, "--record", "--data-dir", tmp_path, "--max-rooms-per-address", 9) as port:
        reports = dict(zip(GAMES, client.run("play.py", port, *GAMES), strict=True))
    recorded = {
        replay["room"]: replay for replay in server.run("read_replays.py", *tmp_path.rglob("*.replay"))
    }

    for game, report in reports.items():
        welcome, goodbye, room = report["welcome"], report["goodbye"], f"{game}-room"
        assert (welcome["game"], welcome["room"]) == (game, room)
        assert welcome["info"].keys() >= WELCOME_KEYS.get(game, set()), game
        assert report["confirmed"] == [[1, 1], [2, 2], [3, 3]], game
        assert report["name"] == "Zoë", game
        assert report["entities"] > 0, game
        assert (goodbye["reason"], goodbye["link_lost"]) == ("left", False), game
        assert goodbye["score"] >= report["score_seen"], game

        listed = {"name": room, "game": game, "spectators": 1}
        assert any(row.items() >= listed.items() for row in report["rooms"]), game
        assert {row["name"] for row in report["games"]} >= set(GAMES)

        # Both versions have decoded the same snapshots: the client live, and the server from its replay.
        assert len(report["watched"]) >= 10, game
        for tick, view in report["watched"].items():
            assert view == recorded[room]["ticks"][tick]["view"], game

    grid, maze = reports["grid"], reports["maze"]
    assert (grid["goodbye"]["score"], maze["goodbye"]["score"]) == (0, 10)
    assert [(row["name"], row["score"]) for row in grid["scores"] + maze["scores"]] == [
        ("Zoë", 0),
        ("Zoë", 0.2),
    ]
    assert maze["view"]["gems"] == 10, "a player's private data"
    assert all(len(view["maze"]) == 5 for view in maze["watched"].values()), "static data"
    assert [message.split()[0] for message in maze["messages"]] == ["Welcome,", "Challenge"]


def test_the_json_display_plays_a_script_with_a_secret(client_and_server, tmp_path):
    client, server = client_and_server
    (secret := tmp_path / "secret").write_text("0123456789abcdef0123456789abcdef\n")
    with server.serve("--secret-file", secret) as port:
        flags = ["--display", "json", "--lockstep", "--secret-file", secret]
        welcome, *snapshots, goodbye = client.run(
            "gameclient379", "127.0.0.1", port, *flags, input="up\nleft\n"
        )
    assert (welcome["event"], welcome["game"], welcome["size"]) == ("welcome", "grid", 16)
    assert snapshots[-1]["ack"] == 2
    assert [(player["id"], player["facing"]) for player in snapshots[-1]["players"]] == [
        (welcome["id"], "left")
    ]
    assert (goodbye["event"], goodbye["reason"], goodbye["score"]) == ("goodbye", "left", 0)


def test_a_process_that_imports_the_wrong_version_fails(release, tmp_path, capfd):
    (tmp_path / "pyproject.toml").write_text((release.root / "pyproject.toml").read_text())
    sample = TODAY.root / "tests" / "storage" / "samples" / "grid-v1.replay"
    with pytest.raises(AssertionError, match="failed"):
        Version(tmp_path).run("read_replays.py", sample)
    assert "imported from outside" in capfd.readouterr().err
