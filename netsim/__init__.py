"""A repeatable bad network link. These names are the public API; docs/links.md shows their use."""

from netsim.link.grammar import LinkError, parse_link
from netsim.link.model import Counters, Fate, Link
from netsim.link.spec import LinkSpec
from netsim.proxy.relay import Proxy, lossy_link

__all__ = ["Counters", "Fate", "Link", "LinkError", "LinkSpec", "Proxy", "lossy_link", "parse_link"]
