"""The counters of one direction of a real-time link, and their summary as text."""

from dataclasses import dataclass, field

from netsim.link.description import brief, configured_loss
from netsim.link.model import Counters
from netsim.link.spec import DIRECTION_TITLES, Direction, LinkSpec, links_of


@dataclass(frozen=True, slots=True)
class LinkStatistics:
    direction: Direction
    spec: LinkSpec
    counters: Counters = field(default_factory=Counters)

    def __str__(self) -> str:
        counters = self.counters
        causes = ", ".join(f"{cause} {count:,}" for cause, count in counters.dropped.items())
        loss = configured_loss(self.spec)
        configured = "changed by the schedule" if loss is None else f"{loss:.2%} configured"
        lines = [
            f"{DIRECTION_TITLES[self.direction]}: {brief(self.spec)}",
            f"  sent       {counters.sent:,} ({counters.sent_bytes:,} bytes)",
            f"  delivered  {counters.delivered:,} ({counters.delivered_bytes:,} bytes)",
            f"  dropped    {sum(counters.dropped.values()):,} ({causes})",
            f"  loss       {counters.measured_loss:.2%} measured, {configured}",
        ]
        if any(link.duplicate or link.corrupt or link.reorder for link in links_of(self.spec)):
            lines.append(
                f"  also       {counters.duplicated:,} duplicated, {counters.corrupted:,} corrupted, "
                f"{counters.reordered:,} reordered"
            )
        return "\n".join(lines)
