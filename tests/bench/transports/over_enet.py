"""Commands are reliable. Snapshots are unreliable, on a channel of their own, so they wait for nothing."""

import asyncio
import ctypes

import enet

from tests.bench.transports.workload import SNAPSHOT_HEAD, command

COMMANDS, SNAPSHOTS, CHANNELS = 0, 1, 2
PEERS = 256
SERVICE_SECONDS = 0.005
"""ENet's retransmission timers run only when it is serviced."""
THROTTLE = (5000, 32, 0)
"""Interval in ms, acceleration, deceleration. With no deceleration it never drops a snapshot by choice."""
TIMEOUT = (32, 600_000, 600_000)
"""Limit, and least and most ms: it never gives up on a peer during the run."""


async def serve(host, room):
    server = enet.Host(enet.Address(host.encode(), 0), PEERS, CHANNELS, 0, 0)
    players = {}

    def handle(event):
        peer = event.peer
        if event.type == enet.EVENT_TYPE_CONNECT:
            _configure(peer)
            players[hash(peer)] = room.admit(lambda snapshot: _send(server, peer, SNAPSHOTS, snapshot, 0))
        elif event.type == enet.EVENT_TYPE_RECEIVE:
            room.receive(players[hash(peer)], event.packet.data)

    _keep_serviced(server, handle)
    return server.address.port


async def play(host, port, keyboard):
    client = enet.Host(None, 1, CHANNELS, 0, 0)
    peer = client.connect(enet.Address(host.encode(), port), CHANNELS)
    _set_timeout(peer)
    shown = asyncio.Event()

    def handle(event):
        if event.type == enet.EVENT_TYPE_CONNECT:
            _configure(peer)
        elif event.type == enet.EVENT_TYPE_RECEIVE:
            keyboard.confirm(SNAPSHOT_HEAD.unpack_from(event.packet.data)[0])
            shown.set()

    _keep_serviced(client, handle)
    await shown.wait()  # The handshake is not timed.
    reliable = enet.PACKET_FLAG_RELIABLE
    await keyboard.type(lambda number, move: _send(client, peer, COMMANDS, command(number, move), reliable))


def _send(host, peer, channel, message, flags):
    peer.send(channel, enet.Packet(message, flags))
    host.flush()


def _keep_serviced(host, handle):
    loop = asyncio.get_running_loop()

    def service():
        while (event := host.service(0)).type != enet.EVENT_TYPE_NONE:
            handle(event)
        host.flush()  # Acknowledgements go now, not at the next service.

    def again():
        service()
        loop.call_later(SERVICE_SECONDS, again)

    loop.add_reader(host.socket.fileno(), service)
    again()


# pyenet wraps neither of these two calls, but it exports them, and a Peer's hash is its C pointer.
_library = ctypes.CDLL(enet.__file__)


def _configure(peer):
    _library.enet_peer_throttle_configure(ctypes.c_void_p(hash(peer)), *THROTTLE)
    assert (
        peer.packetThrottleInterval,
        peer.packetThrottleAcceleration,
        peer.packetThrottleDeceleration,
    ) == THROTTLE
    _set_timeout(peer)


def _set_timeout(peer):
    _library.enet_peer_timeout(ctypes.c_void_p(hash(peer)), *TIMEOUT)
