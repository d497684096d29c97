"""The interface of a delivery policy, which decides when to send. docs/delivery/handout.md teaches it.

Times are seconds on the clock `link.now`. A time that has passed means at once, and `math.inf` means never.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple


class LinkState(NamedTuple):
    """What one end of a connection has measured. Times are in seconds."""

    now: float
    round_trip: float
    loss: float
    """The share of this end's recent datagrams that did not arrive, as the other end reports it."""
    return_loss: float
    """The same for the other end's datagrams."""
    queue_delay: float
    """How much longer than the least delay the last reported datagram took to reach the other end."""
    bytes_acknowledged: int
    """All that this end sent up to that datagram, lost or not, with IP and UDP headers."""


@dataclass(slots=True)
class SnapshotState:
    """The server's newest snapshot for one client."""

    size: int
    interval: float
    """Seconds between snapshots."""
    confirms: bool
    """It is the first to acknowledge a command, so a player is waiting for it."""
    times_sent: int
    last_new_at: float
    """When a new snapshot was last sent: this one, or if it is still waiting, an earlier one."""


class DeliveryPolicy:
    """Each end of a connection has its own. This base class sends everything once, and at once."""

    def on_receive(self, link: LinkState) -> None:
        """At either end: a datagram has come, with new measurements."""

    def repeat_at(self, link: LinkState, first_sent_at: float) -> float:
        """At the client, which has just sent a command: when to send it again, unless it is acknowledged."""
        return math.inf

    def send_at(self, link: LinkState, snapshot: SnapshotState) -> float:
        """At the server: when to send a new snapshot. While it waits, each `on_receive` asks again."""
        return link.now

    def copy_at(self, link: LinkState, snapshot: SnapshotState) -> float:
        """At the server, which has just sent the snapshot: when to send it again, unless there is a newer."""
        return math.inf


MakePolicy = Callable[[], DeliveryPolicy]
