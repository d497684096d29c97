"""The configuration of a TCP service that a test runs in its own process."""

from udpgame.client.forwarding import Forwarder
from udpgame.server.settings import Limits
from udpgame.tcp.server import ServiceConfig

KEY = b"a forwarding key for tests"
KNOWN_KEY_DAEMON = "tests.tcp.daemon_with_known_key"
"""The `module` for `real_server`."""


def service_config(listener, server_port):
    return ServiceConfig([listener], Forwarder(server_port, KEY), Limits.connections_per_address)
