"""Commands go over KCP. Snapshots go beside it as plain datagrams, so they wait for nothing."""

import asyncio

from kcp.extension import KCP

from tests.bench.transports.workload import SNAPSHOT_HEAD, command

FASTEST = {"no_delay": True, "update_interval": 10, "resend_count": 2, "no_congestion_control": True}
"""ikcp_nodelay(kcp, 1, 10, 2, 1). In ikcp.c these mean: a retransmission timeout of at least 30 ms and not
100, which grows by half and does not double; the shortest timer interval that it allows; a resend once two
acknowledgements have skipped a segment; and no congestion window."""
SERVICE_SECONDS = 0.005
"""KCP's retransmission timers run only when it is updated."""
CONVERSATION = 1
SNAPSHOT_PREFIX = b"\0"
"""A KCP datagram begins with the low byte of CONVERSATION instead."""
HELLO = b"hello"


class _Stream:
    """One end of a KCP conversation. Data and acknowledgements leave at once, not at the next interval."""

    def __init__(self, send_datagram):
        self._kcp = KCP(CONVERSATION, **FASTEST)
        self._kcp.include_outbound_handler(lambda _, datagram: send_datagram(datagram))
        self._service()

    def send(self, message):
        self._kcp.update()  # It learns the time only from this call.
        self._kcp.enqueue(message)
        self._kcp.flush()

    def receive(self, datagram):
        """Returns the messages that can be delivered in order."""
        self._kcp.update()
        self._kcp.receive(datagram)
        self._kcp.flush()
        return [bytes(message) for message in self._kcp.get_all_received()]

    def _service(self):
        self._kcp.update()
        asyncio.get_running_loop().call_later(SERVICE_SECONDS, self._service)


class _Receiver(asyncio.DatagramProtocol):
    def __init__(self, on_datagram):
        self.datagram_received = on_datagram


async def serve(host, room):
    clients = {}

    def on_datagram(datagram, address):
        if address not in clients:
            player = room.admit(lambda snapshot: transport.sendto(SNAPSHOT_PREFIX + snapshot, address))
            clients[address] = player, _Stream(lambda reply: transport.sendto(reply, address))
        player, stream = clients[address]
        for message in stream.receive(datagram):
            if message != HELLO:
                room.receive(player, message)

    loop = asyncio.get_running_loop()
    transport, _ = await loop.create_datagram_endpoint(lambda: _Receiver(on_datagram), local_addr=(host, 0))
    return transport.get_extra_info("sockname")[1]


async def play(host, port, keyboard):
    shown = asyncio.Event()

    def on_datagram(datagram, _):
        if datagram.startswith(SNAPSHOT_PREFIX):
            keyboard.confirm(SNAPSHOT_HEAD.unpack_from(datagram, len(SNAPSHOT_PREFIX))[0])
            shown.set()
        else:
            stream.receive(datagram)

    loop = asyncio.get_running_loop()
    transport, _ = await loop.create_datagram_endpoint(
        lambda: _Receiver(on_datagram), remote_addr=(host, port)
    )
    stream = _Stream(transport.sendto)
    stream.send(HELLO)
    await shown.wait()  # The handshake is not timed.
    await keyboard.type(lambda number, move: stream.send(command(number, move)))
