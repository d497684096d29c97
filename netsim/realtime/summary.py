"""What a run has done so far, as text for people and as JSON for scripts."""

from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import Any

from netsim.link.description import configured_loss
from netsim.link.memory import MAX_BYTES
from netsim.link.spec import Direction
from netsim.realtime.overload import Overload
from netsim.realtime.sockets import LINUX
from netsim.realtime.statistics import LinkStatistics

JSON_VERSION = 1


@dataclass(slots=True)
class Summary:
    seed: int
    links: list[LinkStatistics]
    earlier_links: list[LinkStatistics]
    overload: dict[Direction, Overload]
    in_flight: int
    errors: Counter[str]
    clients: dict[str, int] = field(default_factory=dict)
    """Only a proxy has clients: `now` and `total`."""

    @property
    def warning(self) -> str:
        """Empty unless netsim itself has added loss or delay that would spoil a measurement."""
        causes = [
            f"{direction}: {overload}"
            for direction, overload in self.overload.items()
            if overload.is_significant(sum(each.counters.delivered for each in self._whole_run(direction)))
        ]
        every_link = self.earlier_links + self.links
        if dropped := sum(each.counters.dropped.get("memory", 0) for each in every_link):
            causes.append(f"{dropped:,} dropped because {MAX_BYTES // 10**6} MB were already on the way")
        if not causes:
            return ""
        return (
            f"netsim is overloaded, and added loss or delay that is not the link's ({'; '.join(causes)}). "
            "Send less, or use a less busy machine"
        )

    def as_text(self, *, earlier_links: bool = True) -> str:
        lines = [f"earlier, {link}" for link in self.earlier_links if earlier_links]
        for link in self.links:
            lines += str(link), f"  overload   {self.overload[link.direction]}"
        lines.append(f"counted as delivered, but still on the way: {self.in_flight:,}")
        if self.clients:
            lines.append(f"clients: {self.clients['now']:,} now, {self.clients['total']:,} in all")
        lines += (f"{count:,} x {error}" for error, count in self.errors.items())
        if not LINUX:
            lines.append("note: this system does not say what it dropped before netsim could read it")
        if self.warning:
            lines.append(f"warning: {self.warning}")
        return "\n".join(lines)

    def as_json(self) -> dict[str, Any]:
        return {
            "version": JSON_VERSION,
            "seed": self.seed,
            **{link.direction: self._direction_as_json(link) for link in self.links},
            "overloaded": bool(self.warning),
            "in_flight": self.in_flight,
            **({"clients": self.clients} if self.clients else {}),
            "errors": dict(self.errors),
        }

    def _direction_as_json(self, link: LinkStatistics) -> dict[str, Any]:
        overload = self.overload[link.direction]
        return {
            **_link_as_json(link),
            "earlier": [_link_as_json(each) for each in self._whole_run(link.direction)[:-1]],
            "overload": {
                "dropped_before_link": overload.dropped_before_link if LINUX else None,
                "dropped_after_link": overload.dropped_after_link,
                "late": overload.late,
                "worst_lateness_ms": round(overload.worst_lateness * 1000, 3),
            },
        }

    def _whole_run(self, direction: Direction) -> list[LinkStatistics]:
        return [each for each in self.earlier_links + self.links if each.direction == direction]


def _link_as_json(link: LinkStatistics) -> dict[str, Any]:
    counters = asdict(link.counters)
    counters["dropped"].setdefault("memory", 0)
    return {
        "link": str(link.spec),
        **counters,
        "measured_loss": link.counters.measured_loss,
        "configured_loss": configured_loss(link.spec),
    }
