"""Where the web server is: which pages may talk to it, whose address a request has, and what to share."""

from collections.abc import Sequence
from dataclasses import dataclass
from ipaddress import IPv4Network, IPv6Network, ip_address
from urllib.parse import urlencode, urlsplit

DEFAULT_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True)
class Site:
    own_address: str = ""
    """Where others reach this machine. It replaces "localhost" in a link that is shared."""
    url: str = ""
    """The public address, if the operator gave one. It ends with a slash."""
    proxies: Sequence[IPv4Network | IPv6Network] = ()
    """Reverse proxies, whose X-Forwarded-For header is believed."""

    def knows_host(self, host: str) -> bool:
        """Whether a Host header names this server.

        Anybody can point a domain of their own at our address, and their page would then pass the check of
        its origin (DNS rebinding). They cannot do that with an IP address, or a name on the local network.
        """
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            return False
        is_local = "." not in name or name.endswith((".local", ".localhost"))
        return bool(name) and (is_local or _is_address(name) or name == urlsplit(self.url).hostname)

    def allows_origin(self, origin: str, host: str) -> bool:
        """Whether a page from `origin` may open a WebSocket. Browsers leave this check to the server."""
        if origin in (f"http://{host}", f"https://{host}"):
            return self.knows_host(host)
        return bool(self.url) and self.url.startswith(f"{origin}/") and urlsplit(origin).netloc != ""

    def visitor_address(self, peer: str, forwarded_for: Sequence[str]) -> str:
        """Each proxy appends its own peer to the header. Anything before that may be the visitor's lie.

        Raises ValueError if a proxy has named no valid address.
        """
        hops = [hop.strip() for header in forwarded_for for hop in header.split(",")]
        while hops and self.is_proxy(peer):
            peer = str(ip_address(hops.pop()))
        return peer

    def is_proxy(self, ip: str) -> bool:
        return any(ip_address(ip) in network for network in self.proxies)

    def link(self, origin: str) -> str:
        """The address that a visitor who came from `origin` can give to somebody else."""
        if self.url:
            return self.url
        parts = urlsplit(origin)
        name = parts.hostname or ""
        if self.own_address and (name == "localhost" or (_is_address(name) and ip_address(name).is_loopback)):
            return http_url(self.own_address, parts.port or DEFAULT_PORTS[parts.scheme])
        return f"{origin}/"


def http_url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def room_query(room: str, game: str) -> str:
    """The end of a link to a room. The game matters only if the room has to be opened again."""
    query = urlencode({name: value for name, value in (("room", room), ("game", game)) if value})
    return query and f"?{query}"


def parse_url(text: str) -> str:
    """A public address, spelled as a browser spells it. ValueError says what is expected."""
    expected = f"expected an address such as https://games.example.org/, not {text[:80]!r}"
    try:
        parts = urlsplit(text.strip())
        name, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        raise ValueError(expected) from None
    if parts.scheme not in DEFAULT_PORTS or not name or parts.query or parts.fragment or " " in text.strip():
        raise ValueError(expected)
    host = f"[{name}]" if ":" in name else name
    host += "" if port in (None, DEFAULT_PORTS[parts.scheme]) else f":{port}"
    return f"{parts.scheme}://{host}{parts.path.rstrip('/')}/"


def _is_address(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True
