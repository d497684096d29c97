"""Telnet, the web server and the gateways join over loopback, and name the peer for whom they join."""

from hmac import compare_digest

from udpgame.protocol.handshake import Request, forwarding_proof
from udpgame.protocol.wire import Rejected


def client_ip(request: Request, sender_ip: str, key: bytes) -> str:
    """The address for limits and the log. Raises Rejected if the request names one without the key."""
    if not request.forwarded_for:
        return sender_ip
    expected = forwarding_proof(key, request.forwarded_for).encode()
    if not (key and compare_digest(expected, request.forwarding_proof.encode(errors="replace"))):
        raise Rejected("tag")
    return request.forwarded_for
