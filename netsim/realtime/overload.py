"""Overload: loss and delay that the link did not ask for, which occur when netsim cannot keep up."""

from dataclasses import dataclass

LATE_SECONDS = 0.010  # an idle machine is up to about 1 ms late, and a busy one a few more
# One pause of a busy machine makes a few datagrams late. The summary counts them, but it is no overload.
_LATE_TO_WARN = 20
_LATE_SHARE_TO_WARN = 0.01


class OverloadWarning(RuntimeWarning):
    """netsim could not keep up, so traffic was lost or delayed beyond what the link specifies."""


@dataclass(slots=True)
class Overload:
    """One direction, over the whole run. None of this is in the link's own counters."""

    dropped_before_link: int = 0
    """The kernel dropped these because netsim's receive buffer was full."""
    dropped_after_link: int = 0
    """The link counted these as delivered, but netsim had no room to send them."""
    late: int = 0
    """Delivered over LATE_SECONDS after the link's arrival time, counting from when the kernel got them."""
    worst_lateness: float = 0.0

    @property
    def dropped(self) -> int:
        return self.dropped_before_link + self.dropped_after_link

    def is_significant(self, delivered: int) -> bool:
        return self.dropped > 0 or self.late >= max(_LATE_TO_WARN, delivered * _LATE_SHARE_TO_WARN)

    def __str__(self) -> str:
        return (
            f"{self.dropped:,} dropped, {self.late:,} over {LATE_SECONDS * 1000:g} ms late "
            f"(worst {self.worst_lateness * 1000:,.1f} ms)"
        )
