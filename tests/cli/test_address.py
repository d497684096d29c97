import pytest

from udpgame.cli import client_flags
from udpgame.cli.command import Parser, add_server_arguments


def as_gameclient(line):
    return client_flags.parse_arguments(client_flags.build_parser(), line.split())


def as_udpgame(line):
    add_server_arguments(parser := Parser())
    return parser.parse_args(line.split())


@pytest.mark.parametrize("parse", [as_gameclient, as_udpgame])
def test_every_way_to_write_an_address(parse, capsys):
    for line, address in {
        "127.0.0.1:23000": ("127.0.0.1", 23000),
        "arcade --secret-file f 23000": ("arcade", 23000),
        "arcade": ("arcade", 8989),
        "[::1]:23000": ("::1", 23000),
        "[::1] 23000": ("::1", 23000),
        "[fe80::1%eth0]": ("fe80::1%eth0", 8989),
        "::1": ("::1", 8989),
    }.items():
        assert (parse(line).host, parse(line).port) == address
    for line, words in {
        "23000": "127.0.0.1:23000",
        ":23000": "127.0.0.1:23000",
        "arcade:": "from 1 to 65535",
        "[::1]:65536": "from 1 to 65535",
        "arcade:1 2": "already has a port",
        "http://arcade:8080/": "a link for a browser",
    }.items():
        with pytest.raises(SystemExit, match="2"):
            parse(line)
        assert words in capsys.readouterr().err
