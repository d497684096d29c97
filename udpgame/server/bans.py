"""The addresses that the operator has banned."""

from collections.abc import Iterable
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

Network = IPv4Network | IPv6Network

BANNED_TEXT = "your address is banned from this server"


def parse_address(text: str) -> IPv4Address | IPv6Address:
    """An IPv4 address has one form here, although an IPv6 socket reports it as ::ffff:192.0.2.1."""
    address = ip_address(text.partition("%")[0])
    return address.ipv4_mapped or address if isinstance(address, IPv6Address) else address


def parse_network(text: str) -> Network:
    """A network such as 192.0.2.0/24, or one host: an IPv4 address, or the /64 of an IPv6 address."""
    text = text.strip()
    try:
        if "/" in text:
            return ip_network(text, strict=False)
        address = parse_address(text.removeprefix("[").removesuffix("]"))
    except ValueError:
        raise ValueError(f"{text!r} is not an IP address or a network such as 192.0.2.0/24") from None
    whole_subscriber = address.version == 6 and not (address.is_loopback or address.is_link_local)
    return ip_network((address, 64 if whole_subscriber else address.max_prefixlen), strict=False)


def network_text(network: Network) -> str:
    return str(network.network_address if network.num_addresses == 1 else network)


class Bans:
    """`ip in bans` takes one lookup for each size of network, however many are banned."""

    def __init__(self, networks: Iterable[Network] = ()) -> None:
        self._networks = frozenset(networks)
        self._sizes = {(network.version, network.prefixlen) for network in self._networks}

    def __contains__(self, ip: str) -> bool:
        if not self._networks:
            return False
        address = parse_address(ip)
        return any(
            ip_network((address, length), strict=False) in self._networks
            for version, length in self._sizes
            if version == address.version
        )
