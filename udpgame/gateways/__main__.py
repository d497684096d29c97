"""A gateway's process, which `--maze-port` or `--universe-port` starts. Its first argument says which."""

import sys

from udpgame.gateways import maze, universe
from udpgame.tcp.process import run_service

GATEWAYS = {"maze": maze.serve, "universe": universe.serve}

if __name__ == "__main__":
    run_service(GATEWAYS[sys.argv[1]], sys.argv[2:])
