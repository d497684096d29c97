"""The telnet server's process, which `gameserver379 --telnet PORT` starts."""

import argparse
from functools import partial

from client_urwid.telnet.server import serve
from udpgame.tcp.process import run_service

if __name__ == "__main__":
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--own-address", default="")
    own, rest = parser.parse_known_args()
    run_service(partial(serve, own_address=own.own_address), rest)
