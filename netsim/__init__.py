"""A repeatable bad network link. These names are the public API; docs/links.md shows their use."""

from netsim.grammar import LinkError, parse_link
from netsim.link import Counters, Fate, Link
from netsim.proxy import Proxy, lossy_link
from netsim.spec import LinkSpec

__all__ = ["Counters", "Fate", "Link", "LinkError", "LinkSpec", "Proxy", "lossy_link", "parse_link"]
