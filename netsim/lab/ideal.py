"""The ideal sender, which a real one is compared with. It can see the link's queue, as no real sender can.

It sits between the link and a server that sends every tick once. It keeps only each client's newest
snapshot, and sends that as soon as the queue is empty, so a snapshot never waits behind an older one.
"""

from collections import Counter
from copy import copy
from dataclasses import dataclass, field

from netsim.lab.network import SERVER_CLOCK, ClientNode, Network
from udpgame.protocol.channel import Channel, body_of, connection_of
from udpgame.protocol.snapshots import decode_untrusted_head
from udpgame.protocol.wire import Kind, is_signed, kind_of


@dataclass
class _HeldSnapshot:
    tick: int
    fragments: dict[int, bytes] = field(default_factory=dict)


class IdealSender:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._held: dict[ClientNode, _HeldSnapshot] = {}
        self._channels: dict[ClientNode, Channel] = {}
        self._sent = Counter[ClientNode]()

    def send(self, node: ClientNode, datagram: bytes) -> None:
        if not is_signed(datagram):
            self._network.transmit(node, "down", datagram, node.address)
            return
        if node not in self._channels:
            self._channels[node] = self._network.server.connections[connection_of(datagram)].channel
        if kind_of(datagram) == Kind.SNAPSHOT:
            self._hold(node, datagram)
            return
        if kind_of(datagram) == Kind.GOODBYE:
            self._release(node)  # The final snapshot must not arrive after the goodbye.
        self._transmit(node, datagram)

    def _hold(self, node: ClientNode, datagram: bytes) -> None:
        _, tick, _, fragment, _ = decode_untrusted_head(body_of(datagram))
        held = self._held.get(node)
        if held is None:
            # Scheduled, and not called, so that the snapshot's other fragments are collected first.
            self._network.at(self._network.now, self._release_when_empty, node)
        if held is None or held.tick < tick:
            held = self._held[node] = _HeldSnapshot(tick)
        held.fragments[fragment] = datagram

    def _release_when_empty(self, node: ClientNode) -> None:
        if node.down.queue_empty_at > self._network.now:
            self._network.at(node.down.queue_empty_at, self._release_when_empty, node)
        else:
            self._release(node)

    def _release(self, node: ClientNode) -> None:
        if held := self._held.pop(node, None):
            for datagram in held.fragments.values():
                self._transmit(node, datagram)

    def _transmit(self, node: ClientNode, datagram: bytes) -> None:
        """Sign it again, with the next counter. The client would count a skipped counter as loss."""
        channel = copy(self._channels[node])
        channel._sent, channel.log = self._sent[node], None
        self._sent[node] += 1
        signed = channel.sign(kind_of(datagram), body_of(datagram), self._network.now + SERVER_CLOCK)
        self._network.transmit(node, "down", signed, node.address)
