import pytest

from udpgame.cli import gameserver, server_flags
from udpgame.cli.server_flags import build_parser, read_config
from udpgame.server.settings import Limits, Settings


def config(line):
    parser = build_parser()
    return read_config(parser, parser.parse_args(line.split()))


@pytest.fixture(autouse=True)
def never_start(monkeypatch):
    monkeypatch.setattr(gameserver, "detach", lambda serve: pytest.fail("it should have been refused"))


def test_size_and_period_are_grids_and_all_else_has_the_cores_default():
    assert config("8 0.5 8989 -007").settings == Settings("-7", options={"grid": {"size": 8, "period": 0.5}})


def test_the_four_arguments_may_be_left_out_or_have_flags_between_them():
    plain, other = config("--game crash"), config("--port 0")
    assert (plain.port, plain.settings.game, plain.settings.options, other.port) == (8989, "crash", {}, 0)
    assert config("8 --bots 1 0.5 9000 --record 7").settings.seed == "7"


def test_every_flag_arrives(tmp_path):
    (secret := tmp_path / "secret").write_bytes(b"\xef\xbb\xbfopen sesame\r\n\r\n")
    made = config(
        f"8 0.5 8989 1 --game Crash --bots 2 --set grid.size=9 --set crash.period=0.1 --timeout 3 --record"
        f" --delivery ONCE --secret-file {secret} --bind [::1] --telnet 23 --metrics-port 9 --replay-budget 2"
        " --max-players-per-room 1 --max-rooms 2 --max-connections 3 --max-connections-per-address 4"
        " --max-rooms-per-address 5"
    )
    options = {"grid": {"size": 9, "period": 0.5}, "crash": {"period": 0.1}}
    assert made.settings == Settings(
        "1",
        "crash",
        options,
        3,
        b"open sesame",
        bots=2,
        delivery="once",
        record=True,
        limits=Limits(1, 2, 3, 4, 5),
    )
    assert (made.bind, made.replay_budget) == ("::1", 2_000_000)
    assert [(s.name, s.bind, s.port) for s in made.services] == [
        ("telnet", "::1", 23),
        ("metrics", "127.0.0.1", 9),
    ]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("16 0.2 8989", "required: SEED"),
        ("9000", "use --port"),
        ("16 0.2 8989 1 --port 9000", "not both"),
        ("0 0.2 8989 1", "SIZE: expected a whole number from 1 to 1024"),
        ("1025 0.2 8989 1", "SIZE"),
        ("16 nan 8989 1", "PERIOD: expected a number from 0.005 to 60"),
        ("16 0,2 8989 1", "PERIOD"),
        ("16 0.2 65536 1", "PORT"),
        ("16 0.2 8989 seed", "SEED: expected a whole number"),
        ("16 0.2 8989 1 --game chess", "the games are: grid"),
        ("16 0.2 8989 1 --set grid.colour=red", "it has: grid.size"),
        ("16 0.2 8989 1 --set grid.size", "GAME.OPTION=VALUE"),
        ("16 0.2 8989 1 --timeout 0", "--timeout"),
        ("16 0.2 8989 1 --log f --pidfile ./f", "a file of its own"),
        ("16 0.2 8989 1 --bind=", "expected an address"),
        ("16 0.2 8989 1 --secret-file=", "expected a path"),
        ("16 0.2 8989 1 --secret-file f --maze-port 0", "cannot carry a secret"),
        ("16 0.2 8989 1 --secret-file f --universe-port 1", "cannot carry a secret"),
        ("16 0.2 8989 1 \x1b[2J", "unrecognized arguments: ?[2J"),
    ],
)
def test_a_bad_argument_is_one_line_and_status_2(line, words, capsys):
    with pytest.raises(SystemExit, match="2"):
        gameserver.main(line.split())
    (error_line,) = capsys.readouterr().err.splitlines()
    assert words in error_line


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--telnet 0", "-m pip install 'udpgame[telnet]'"),
        ("--metrics-port 0", "-m pip install 'udpgame[metrics]'"),
        ("--secret-file no-such-file", "cannot read the secret file"),
    ],
)
def test_something_missing_is_one_line_and_status_1(flags, words, capsys, monkeypatch):
    monkeypatch.setattr(server_flags, "find_spec", lambda module: None)
    assert gameserver.main(["16", "0.2", "0", "1", *flags.split()]) == 1
    (error_line,) = capsys.readouterr().err.splitlines()
    assert words in error_line
