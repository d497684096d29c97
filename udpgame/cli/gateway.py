"""A gateway's process, which `--maze-port` or `--universe-port` starts."""

from udpgame.cli.service import Serve, run_service, service_parser
from udpgame.gateways import maze, universe

GATEWAYS: dict[str, Serve] = {"maze": maze.serve, "universe": universe.serve}

if __name__ == "__main__":
    parser = service_parser("udpgame.cli.gateway")
    parser.add_argument("gateway", choices=GATEWAYS)
    arguments = parser.parse_args()
    run_service(GATEWAYS[arguments.gateway], arguments)
