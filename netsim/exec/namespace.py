"""A network namespace whose only way out is a link, for programs that a UDP proxy cannot serve.

    program <-> device inside ~~ up link ~~> device at the far end <-> forwarder <-> server on loopback
                             <~~ down link ~~

The far end is on the host, where a server can also listen on it directly. An ordinary user may not add a
device to the host, so theirs is in a second namespace. The namespaces have no names, so the kernel removes
them and their devices however netsim ends.
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from functools import partial
from ipaddress import IPv4Address
from typing import Any, Self, TypeVar

from netsim.exec import netlink, watchdog
from netsim.exec.device import PacketSocket, create_device
from netsim.exec.forwarder import FarEnd, Forwarder
from netsim.exec.kernel import NamespaceUnavailable, NetworkNamespace, tcp_is_closing, unavailable
from netsim.link.model import DEFAULT_SEED
from netsim.link.spec import Direction, LinksByDirection, TwoWaySpec, for_ip_packets
from netsim.realtime.emulator import Emulator
from netsim.realtime.pcap import FLUSH_SECONDS, Capture
from netsim.realtime.scheduler import Flow
from netsim.realtime.sockets import NO_ROOM
from netsim.realtime.summary import Summary

HOST_VARIABLE = "NETSIM_HOST"
_DEVICE_PREFIX = "netsim"
_FIRST_ADDRESS = IPv4Address("198.19.0.1")  # RFC 2544 sets 198.18.0.0/15 aside for testing networks
_POLL_SECONDS = 0.02

_Result = TypeVar("_Result")


def require_linux() -> None:
    if sys.platform != "linux":
        raise NamespaceUnavailable("network namespaces need Linux; for UDP, `netsim proxy` works anywhere")


class Namespace(Emulator):
    """Exists while its `with` block runs. Whatever still runs inside at the end is stopped.

    An ordinary user's process calls `kernel.gain_capabilities` first.
    """

    host_address: str
    """The host, as programs inside reach it."""
    address: str
    """The inside, as the far end reaches it."""

    def __init__(
        self, link: TwoWaySpec, seed: int = DEFAULT_SEED, *, pcap: str | os.PathLike[str] | None = None
    ) -> None:
        super().__init__(TwoWaySpec(for_ip_packets(link.up), for_ip_packets(link.down)), seed)
        self._pcap = pcap
        self._watchdog: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        require_linux()
        with ExitStack() as stack:
            self._inside = stack.enter_context(NetworkNamespace())
            peers = stack.enter_context(NetworkNamespace())
            try:
                far_end = self._connect_devices(stack, peers)
                near, far = (self._open(stack, peers, peer) for peer in ("near", "far"))
            except NamespaceUnavailable:
                raise
            except OSError as error:
                raise unavailable("set up the network devices", error) from None
            self._capture = Capture(self._pcap) if self._pcap else None
            if self._capture:
                stack.callback(self._capture.close)
            self._start(stack, far_end, near, far)
            stack.callback(self._stop_processes)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def call(self, function: Callable[[], _Result]) -> _Result:
        """Run `function` inside. A socket that it makes stays inside, whichever thread uses it."""
        return self._inside.call(function)

    def popen(
        self, command: Sequence[str], *, env: Mapping[str, str] | None = None, **options: Any
    ) -> "subprocess.Popen[Any]":
        """subprocess.Popen, inside, with the host's address in NETSIM_HOST."""
        self._watchdog = self._watchdog or self.call(_start_watchdog)
        environment = {**(os.environ if env is None else env), HOST_VARIABLE: self.host_address}
        return self.call(lambda: subprocess.Popen(command, env=environment, **options))

    def drain(self, seconds: float) -> bool:
        """Wait for what has been sent from inside to arrive, as it would after a program has ended."""
        deadline = time.monotonic() + seconds
        while self.running and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)  # first, because the last packet may not have been read yet
            unsent = self.call(tcp_is_closing) or self._forwarder.is_closing()
            if not unsent and time.monotonic() > self._up_flow.busy_until + _POLL_SECONDS:
                return True
        return not self.running

    def change(self, changes: LinksByDirection) -> None:
        super().change({direction: for_ip_packets(spec) for direction, spec in changes.items()})

    def _summarize(self) -> Summary:
        summary = super()._summarize()
        self._forwarder.add_to(summary)
        return summary

    def _connect_devices(self, stack: ExitStack, peers: NetworkNamespace) -> FarEnd:
        call: Callable[[Callable[[], Any]], Any] = _call_here
        try:
            number = _create_far_device(peers)
        except PermissionError:
            call = stack.enter_context(NetworkNamespace()).call
            number = call(partial(_create_far_device, peers))
        stack.callback(peers.call, partial(_delete_if_present, "far"))  # the kernel would, but a little later

        # No other netsim on the host has this device's number, so none has these addresses.
        device, host = f"{_DEVICE_PREFIX}{number}", _FIRST_ADDRESS + 4 * number
        self.host_address, self.address = str(host), str(host + 1)
        call(lambda: netlink.set_address(device, self.host_address, self.address))
        self.call(lambda: netlink.bring_up("lo"))
        self.call(lambda: create_device(device, "near", peers))
        self.call(lambda: netlink.set_address(device, self.address, self.host_address))
        return FarEnd(device, self.host_address, call)

    def _open(self, stack: ExitStack, peers: NetworkNamespace, peer: str) -> PacketSocket:
        return stack.enter_context(closing(peers.call(partial(PacketSocket, peer))))

    def _start(self, stack: ExitStack, far_end: FarEnd, near: PacketSocket, far: PacketSocket) -> None:
        scheduler, links = self._scheduler, self._links
        after_scheduler = stack.enter_context(ExitStack())
        with stack.enter_context(scheduler).lock:
            self._forwarder = after_scheduler.enter_context(closing(Forwarder(scheduler, far_end)))
            links.start()
            up = self._up_flow = Flow(links.new_link("up", "up"), partial(self._deliver_up, far))
            down = Flow(links.new_link("down", "down"), partial(self._deliver_down, near))
            scheduler.watch_source(near, partial(self._read_up, near), up.link.overload)
            scheduler.watch_source(far, lambda: scheduler.send(far.read(), down), down.link.overload)
            if self._capture:
                scheduler.call_every(FLUSH_SECONDS, self._capture.flush)

    # A capture holds what the program sent and received. With both ends of the link in it, Wireshark would
    # take every second copy for a retransmission.

    def _read_up(self, near: PacketSocket) -> None:
        packets = near.read()
        if self._capture:
            for packet, _, _ in packets:
                self._capture.record(packet)
        self._scheduler.send(packets, self._up_flow)

    def _deliver_up(self, far: PacketSocket, packets: list[bytes]) -> None:
        self._forwarder.expect(packets)
        self._write("up", far, packets)

    def _deliver_down(self, near: PacketSocket, packets: list[bytes]) -> None:
        if self._capture:
            for packet in packets:
                self._capture.record(packet)
        self._write("down", near, packets)

    def _write(self, direction: Direction, sink: PacketSocket, packets: list[bytes]) -> None:
        for error in sink.write(packets).values():
            if error.errno in NO_ROOM:
                self._links.overload[direction].dropped_after_link += 1
            else:
                self._links.errors[f"could not be written to the device: {error.strerror}"] += 1

    def _stop_processes(self) -> None:
        if self._watchdog:
            self._watchdog.communicate()


def _call_here(function: Callable[[], _Result]) -> _Result:
    return function()


def _create_far_device(peers: NetworkNamespace) -> int:
    """Returns the number in its name, which is the first free one."""
    number = 0
    while True:
        try:
            create_device(f"{_DEVICE_PREFIX}{number}", "far", peers)
        except FileExistsError:
            number += 1
        else:
            return number


def _delete_if_present(device: str) -> None:
    with suppress(OSError):
        netlink.delete_device(device)


def _start_watchdog() -> "subprocess.Popen[bytes]":
    # In a session of its own, so that a signal to netsim's process group does not end it too.
    command = [sys.executable, "-I", "-S", watchdog.__file__, os.readlink("/proc/thread-self/ns/net")]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, start_new_session=True)
