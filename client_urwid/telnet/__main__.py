"""The door's process, which `gameserver379 --telnet PORT` starts."""

import logging

from client_urwid.telnet.door import serve
from udpgame.cli.service import run_service, service_parser

if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    run_service(serve, service_parser("client_urwid.telnet").parse_args())
