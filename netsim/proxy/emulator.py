"""A running UDP proxy: its listening socket, its relay and its capture."""

import os
from contextlib import ExitStack
from ipaddress import ip_address
from typing import Self

from netsim.link.model import DEFAULT_SEED
from netsim.link.spec import TwoWaySpec
from netsim.proxy.relay import DEFAULT_IDLE_SECONDS, Relay, RelayOptions
from netsim.proxy.udp import Address, check_server_address, format_address, listen_at, resolve
from netsim.realtime.emulator import Emulator
from netsim.realtime.pcap import FLUSH_SECONDS, Capture
from netsim.realtime.summary import Summary

LOOPBACK = "127.0.0.1"
_IDLE_CHECK_SECONDS = 1.0


class ProxyEmulator(Emulator):
    """Relays datagrams, on a thread of its own, while its `with` block runs."""

    address: Address
    """Where clients should send, in place of the server's address."""

    def __init__(
        self,
        to: Address,
        link: TwoWaySpec,
        seed: int = DEFAULT_SEED,
        *,
        listen: Address = (LOOPBACK, 0),
        pcap: str | os.PathLike[str] | None = None,
        idle: float = DEFAULT_IDLE_SECONDS,
        max_clients: int | None = None,
        shared: bool = False,
    ) -> None:
        check_server_address(to)
        super().__init__(link, seed)
        self._to, self._listen, self._pcap = to, listen, pcap
        self._options = RelayOptions(idle, max_clients, shared)

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            server = resolve(self._to)
            listener = stack.enter_context(listen_at(self._listen))
            self.address = listener.getsockname()[:2]
            self._check_not_a_loop(server[1])
            capture = Capture(self._pcap) if self._pcap else None
            if capture:
                stack.callback(capture.close)
            after_scheduler = stack.enter_context(ExitStack())
            with stack.enter_context(self._scheduler).lock:
                self._links.start()
                self._relay = Relay(self._links, listener, server, self._options, capture)
                after_scheduler.callback(self._relay.close)
                self._scheduler.call_every(_IDLE_CHECK_SECONDS, self._relay.forget_idle_clients)
                if capture:
                    self._scheduler.call_every(FLUSH_SECONDS, capture.flush)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def _summarize(self) -> Summary:
        summary = super()._summarize()
        summary.clients = {"now": len(self._relay.clients), "total": self._relay.clients_seen}
        return summary

    def _check_not_a_loop(self, server: Address) -> None:
        here, there = ip_address(self.address[0]), ip_address(server[0])
        same_host = here == there or there.is_unspecified or (here.is_unspecified and there.is_loopback)
        if same_host and self.address[1] == server[1]:
            raise OSError(f"{format_address(self._to)} is the proxy itself; listen on another port")
