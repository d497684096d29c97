"""The telnet server's process, which `gameserver379 --telnet PORT` starts."""

import sys

from client_urwid.telnet.server import serve
from udpgame.tcp.process import run_service

if __name__ == "__main__":
    run_service(serve, sys.argv[1:])
