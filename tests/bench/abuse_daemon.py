"""gameserver379, except that the abuser's loopback address has the limits of any address on the internet."""

import sys

from udpgame.cli.gameserver import main
from udpgame.protocol import hosts
from udpgame.server import acceptor, admission

ABUSER = "127.0.0.2"

if __name__ == "__main__":
    acceptor.host_of = admission.host_of = lambda ip: hosts.host_of("192.0.2.1" if ip == ABUSER else ip)
    sys.exit(main())
