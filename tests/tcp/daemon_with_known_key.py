"""gameserver379, except that it accepts the forwarding key of a service in the test's own process."""

import sys
from types import SimpleNamespace

from tests.tcp.services import KEY
from udpgame.cli.gameserver import main
from udpgame.daemon import run

if __name__ == "__main__":
    run.secrets = SimpleNamespace(token_bytes=lambda _: KEY)
    sys.exit(main())
