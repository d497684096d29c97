"""The address at which friends can reach this machine."""

import fcntl
import socket
import sys
from contextlib import suppress

SIOCGIFADDR = 0x8915 if sys.platform == "linux" else 0xC0206921
ADDRESS_IN_IFREQ = slice(20, 24)


def own_address() -> str:
    """That of the first network interface which has one. A host's name seldom resolves for a friend."""
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        for _, interface in socket.if_nameindex():
            with suppress(OSError):
                answer = fcntl.ioctl(probe, SIOCGIFADDR, interface.encode().ljust(64, b"\0"))
                if not (address := socket.inet_ntoa(answer[ADDRESS_IN_IFREQ])).startswith("127."):
                    return address
    return socket.gethostname()
