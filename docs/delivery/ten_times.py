"""A bad answer: send everything ten times, whatever the link."""

import math

from udpgame import DeliveryPolicy, LinkState, SnapshotState

GAP_SECONDS = 0.002


class Policy(DeliveryPolicy):
    def repeat_at(self, link: LinkState, first_sent_at: float) -> float:
        return link.now + GAP_SECONDS if link.now - first_sent_at < 8.5 * GAP_SECONDS else math.inf

    def copy_at(self, link: LinkState, snapshot: SnapshotState) -> float:
        return link.now + GAP_SECONDS if snapshot.times_sent < 10 else math.inf
