"""A repeatable bad network link. These names are the public API; docs/links.md leads to their use."""

from netsim.link.grammar import LinkError, parse_link
from netsim.link.model import Counters, Fate, Link
from netsim.link.spec import LinkSpec
from netsim.proxy.proxy import Proxy, lossy_link
from netsim.realtime.overload import OverloadWarning
from netsim.virtual.errors import SimulationError
from netsim.virtual.network import VirtualNetwork
from netsim.virtual.simulate import current_network, simulate

__all__ = [
    "Counters",
    "Fate",
    "Link",
    "LinkError",
    "LinkSpec",
    "OverloadWarning",
    "Proxy",
    "SimulationError",
    "VirtualNetwork",
    "current_network",
    "lossy_link",
    "parse_link",
    "simulate",
]
