"""Which IP addresses count as one host when a limit per address is applied."""

from functools import lru_cache
from ipaddress import IPv6Address, IPv6Network, ip_address


@lru_cache(maxsize=256)
def host_of(ip: str) -> str | None:
    """An IPv4 address, or the /64 that one IPv6 subscriber holds. None for loopback, which is exempt."""
    address = ip_address(ip)
    if isinstance(address, IPv6Address):
        address = address.ipv4_mapped or address
    if address.is_loopback:
        return None
    return str(IPv6Network((int(address), 64), strict=False) if address.version == 6 else address)
