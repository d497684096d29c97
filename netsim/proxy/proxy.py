"""The proxy as other people's tests use it. Every name here is public."""

import os
import warnings
from typing import Any, Self

from netsim.link.grammar import parse_changes, parse_two_way
from netsim.link.model import DEFAULT_SEED, Counters
from netsim.link.schedule import add_schedule
from netsim.link.spec import TwoWaySpec
from netsim.proxy.emulator import ProxyEmulator
from netsim.proxy.udp import Address
from netsim.realtime.overload import OverloadWarning


class Proxy:
    """Relays datagrams, on a thread of its own, while its `with` block runs."""

    address: Address
    """Where clients should send, in place of the server's address."""

    def __init__(self, to: Address, link: TwoWaySpec, seed: int = DEFAULT_SEED, **options: Any) -> None:
        self._emulator = ProxyEmulator(to, link, seed, **options)

    def __enter__(self) -> Self:
        self.address = self._emulator.__enter__().address
        return self

    def __exit__(self, *_: object) -> None:
        self._emulator.__exit__()
        if warning := self._emulator.summarize().warning:
            warnings.warn(warning, OverloadWarning, stacklevel=2)

    @property
    def up(self) -> Counters:
        """All clients' datagrams to the server, since that direction was last set."""
        return self._emulator.up

    @property
    def down(self) -> Counters:
        return self._emulator.down

    @property
    def running(self) -> bool:
        """False once something has gone wrong; leaving the `with` block then raises it."""
        return self._emulator.running

    def set_link(self, link: str | None = None, *, up: str | None = None, down: str | None = None) -> None:
        """Change one direction or both. What waits in a queue stays there, and leaves at the new rate."""
        self._emulator.change(parse_changes(link, up, down))

    def summary(self, *, earlier_links: bool = True) -> str:
        return self._emulator.summarize().as_text(earlier_links=earlier_links)

    def stats(self) -> dict[str, Any]:
        """The summary, as `netsim proxy --json` prints it."""
        return self._emulator.summarize().as_json()


def lossy_link(
    to: Address,
    link: str = "",
    *,
    up: str | None = None,
    down: str | None = None,
    seed: int = DEFAULT_SEED,
    pcap: str | os.PathLike[str] | None = None,
    schedule: str | os.PathLike[str] | None = None,
    shared: bool = False,
) -> Proxy:
    """A proxy on a free loopback port, in front of the UDP server at `to`. Use it in a `with` statement."""
    specs = add_schedule(parse_two_way(link, up=up, down=down), schedule)
    return Proxy(to, specs, seed, pcap=pcap, shared=shared)
