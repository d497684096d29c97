"""A network namespace whose only way out is a link, for programs that a UDP proxy cannot serve.

    program <-> TUN device inside ~~ up link ~~> TUN device on the host <-> server
                                 <~~ down link ~~

The namespace has no name and the devices are not persistent, so the kernel removes them however netsim ends.
"""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from ipaddress import IPv4Address
from typing import Any, Self, TypeVar

from netsim.exec import tun
from netsim.link.model import DEFAULT_SEED, Link
from netsim.link.spec import TwoWaySpec
from netsim.link.statistics import LinkStatistics
from netsim.scheduler import READS_PER_TURN, Scheduler

HOST_VARIABLE = "NETSIM_HOST"
_DEVICE_PREFIX = "netsim"
_FIRST_ADDRESS = IPv4Address("198.19.0.1")  # RFC 2544 sets 198.18.0.0/15 aside for testing networks
_LARGEST_PACKET = 65_535
_POLL_SECONDS = 0.02
_GRACE_SECONDS = 2.0

_Result = TypeVar("_Result")


class NamespaceUnavailable(OSError):
    """This system, or this user, cannot make a namespace. The message says what is missing."""


class Namespace:
    """Exists while its `with` block runs. Whatever still runs inside at the end is stopped."""

    host_address: str
    """The host, as programs inside reach it. Servers listen here, or on 0.0.0.0."""
    address: str
    """The inside, as the host reaches it."""

    def __init__(self, link: TwoWaySpec, seed: int = DEFAULT_SEED) -> None:
        self._statistics = LinkStatistics("up", link.up), LinkStatistics("down", link.down)
        self.up, self.down = (stats.counters for stats in self._statistics)
        self._seed = seed
        self._busy_until = {"up": 0.0, "down": 0.0}

    def __enter__(self) -> Self:
        if sys.platform != "linux":
            raise NamespaceUnavailable(
                "network namespaces need Linux; for UDP, `netsim proxy` works anywhere"
            )
        with ExitStack() as stack:
            try:
                inside, outside = self._build(stack)
            except OSError as error:
                raise NamespaceUnavailable(_explain(error)) from None
            self._scheduler = Scheduler()
            for stats, source, sink in zip(
                self._statistics, (inside, outside), (outside, inside), strict=True
            ):
                way = stats.direction
                link = Link(stats.spec, self._seed, way, start=time.monotonic(), counters=stats.counters)
                self._scheduler.watch(source, partial(self._read, source, way, link, partial(_write, sink)))
            stack.enter_context(self._scheduler)
            stack.callback(self._stop_processes)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def call(self, function: Callable[[], _Result]) -> _Result:
        """Run `function` inside. A socket that it makes stays inside, whichever thread uses it."""
        return self._inside_thread.submit(function).result()

    def popen(
        self, command: Sequence[str], *, env: Mapping[str, str] | None = None, **options: Any
    ) -> "subprocess.Popen[Any]":
        """subprocess.Popen, inside, with the host's address in NETSIM_HOST."""
        environment = {**(os.environ if env is None else env), HOST_VARIABLE: self.host_address}
        return self.call(lambda: subprocess.Popen(command, env=environment, **options))

    def drain(self, seconds: float) -> bool:
        """Wait for what has been sent from inside to arrive, as it would after a program has ended."""

        def is_quiet() -> bool:
            return not self.call(tun.tcp_is_closing) and time.monotonic() > self._busy_until["up"]

        time.sleep(_POLL_SECONDS)  # the last packet may not have been read from its device yet
        return _wait_for(is_quiet, seconds)

    def summary(self) -> str:
        return "\n".join(map(str, self._statistics))

    def _build(self, stack: ExitStack) -> tuple[int, int]:
        # A namespace belongs to a thread. This one enters it, and whatever it starts inherits it.
        self._inside_thread = stack.enter_context(ThreadPoolExecutor(max_workers=1))
        self._name = self.call(tun.enter_new_namespace)
        outside, device = tun.create_device(f"{_DEVICE_PREFIX}%d")
        stack.callback(os.close, outside)
        inside, _ = self.call(lambda: tun.create_device(device))
        stack.callback(os.close, inside)

        # No other netsim has this device's number, so none has these addresses.
        host = _FIRST_ADDRESS + 4 * int(device.removeprefix(_DEVICE_PREFIX))
        self.host_address, self.address = str(host), str(host + 1)
        tun.connect_device(device, self.host_address, self.address)
        self.call(lambda: tun.connect_device(device, self.address, self.host_address))
        return inside, outside

    def _read(self, device: int, direction: str, link: Link, deliver: Callable[[bytes], None]) -> None:
        for _ in range(READS_PER_TURN):
            try:
                packet = os.read(device, _LARGEST_PACKET)
            except BlockingIOError:
                return
            # The kernel's own IPv6 packets would use up the link's random numbers, differently in each run.
            if packet[0] >> 4 == 4:
                done_at = self._scheduler.send(link, packet, deliver)
                self._busy_until[direction] = max(self._busy_until[direction], done_at)

    def _stop_processes(self) -> None:
        for stop in signal.SIGTERM, signal.SIGKILL:
            for pid in tun.processes_in(self._name):
                with suppress(ProcessLookupError):
                    os.kill(pid, stop)
            if _wait_for(lambda: not tun.processes_in(self._name), _GRACE_SECONDS):
                return


def _write(device: int, packet: bytes) -> None:
    # The kernel refuses a packet whose IP version was corrupted, as any receiver would.
    with suppress(OSError):
        os.write(device, packet)


def _wait_for(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(_POLL_SECONDS)
    return True


def _explain(error: OSError) -> str:
    if isinstance(error, PermissionError):
        return (
            "a network namespace needs root (CAP_SYS_ADMIN and CAP_NET_ADMIN); "
            "use sudo or, for UDP, `netsim proxy`, which needs no privilege"
        )
    if error.filename == "/dev/net/tun":
        return f"/dev/net/tun: {error.strerror}; run `modprobe tun`, or give the container that device"
    return f"cannot make a network namespace: {error.strerror}; for UDP, use `netsim proxy`"
