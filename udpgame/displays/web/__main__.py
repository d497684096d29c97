"""The web server's process, which `gameserver379 --web PORT` starts."""

import argparse
import gc
from functools import partial
from ipaddress import ip_network

from udpgame.displays.web.server import serve
from udpgame.displays.web.site import Site
from udpgame.tcp.process import run_service

if __name__ == "__main__":
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--own-address", default="")
    parser.add_argument("--url", default="")
    parser.add_argument("--proxy", type=ip_network, action="append", default=[])
    own, rest = parser.parse_known_args()
    gc.freeze()  # As in the daemon: each scene makes many short-lived tuples, and collecting them is wasted.
    gc.set_threshold(50_000)
    run_service(partial(serve, site=Site(own.own_address, own.url, tuple(own.proxy))), rest)
