"""Joining on behalf of a TCP peer, as the telnet server and the gateways do."""

import math
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field, replace
from typing import Any

from udpgame.client.connect import make_request, open_connection
from udpgame.client.connection import Connection
from udpgame.protocol.handshake import forwarding_proof


@dataclass(frozen=True)
class Forwarder:
    """Names each peer's address to the server, which then applies its limits to that address.

    The server believes it because of `key`, which it gives only to its own child processes.
    """

    server_port: int
    key: bytes = field(repr=False)

    def connect(
        self,
        peer_ip: str,
        *,
        secret: bytes = b"",
        reconnect: bool = False,
        pause_after: float = math.inf,
        **options: Any,
    ) -> AbstractAsyncContextManager[Connection]:
        """`udpgame.connect` to the server on this machine. `options` are those of `make_request`."""
        proof = forwarding_proof(self.key, peer_ip)
        request = replace(make_request(**options), forwarded_for=peer_ip, forwarding_proof=proof)
        return open_connection(
            "127.0.0.1", self.server_port, request, secret, reconnect=reconnect, pause_after=pause_after
        )
