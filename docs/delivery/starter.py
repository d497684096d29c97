"""A delivery policy to improve. handout.md explains each method.

netsim run --game shooter --link "delay 50ms loss 10%" --delivery starter.py:Policy
"""

import math

from udpgame import DeliveryPolicy, LinkState, SnapshotState


class Policy(DeliveryPolicy):
    def __init__(self) -> None:
        """Each end of each connection has its own object, so keep what you learn in `self`."""

    def on_receive(self, link: LinkState) -> None:
        """Either end. There are new measurements in `link`."""

    def repeat_at(self, link: LinkState, first_sent_at: float) -> float:
        """The client. This waits for a timeout, as TCP does. Need it wait that long?"""
        return link.now + 2 * link.round_trip + 0.05

    def send_at(self, link: LinkState, snapshot: SnapshotState) -> float:
        """The server. This sends every snapshot. What if the link cannot carry them all?"""
        return link.now

    def copy_at(self, link: LinkState, snapshot: SnapshotState) -> float:
        """The server. This sends no copies. When is one worth its bytes?"""
        return math.inf
