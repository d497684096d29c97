"""A server's core and one gateway, on real loopback sockets in the test's own event loop."""

import asyncio
import functools
import socket
from contextlib import asynccontextmanager, suppress

from tests.tcp.services import KEY, service_config
from udpgame.server.addresses import Address
from udpgame.server.core import Server
from udpgame.server.events import Departed
from udpgame.server.settings import Limits, Settings

MAX_WAIT = 60


def async_test(test):
    """Run an async test, which also fails if any task has died of an exception that nobody caught."""

    async def run(*arguments, **fixtures):
        unhandled = []
        asyncio.get_running_loop().set_exception_handler(lambda _, context: unhandled.append(context))
        try:
            await asyncio.wait_for(test(*arguments, **fixtures), MAX_WAIT)
        finally:
            assert not unhandled

    return functools.wraps(test)(lambda *arguments, **fixtures: asyncio.run(run(*arguments, **fixtures)))


async def until(condition):
    while not condition():
        await asyncio.sleep(0.005)


class Harness(asyncio.DatagramProtocol):
    def __init__(self, settings):
        self.loop = asyncio.get_running_loop()
        self.server = Server(settings, self.loop.time())
        self.writers = []

    def datagram_received(self, data, address):
        self.server.receive(data, Address(address), self.loop.time())

    async def pump(self, transport):
        while True:
            self.server.advance(self.loop.time())
            for datagram, (address, _) in self.server.outbox:
                transport.sendto(datagram, address)
            self.server.outbox.clear()
            await asyncio.sleep(0.002)

    def events(self, kind=Departed):
        return [event for event in self.server.events if isinstance(event, kind)]

    async def connect(self, greeting=b"", receive_buffer=None):
        sock = socket.socket()
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if receive_buffer:
            sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, receive_buffer)
        sock.connect(("127.0.0.1", self.tcp_port))
        reader, writer = await asyncio.open_connection(sock=sock)
        writer.write(greeting)
        self.writers.append(writer)
        return reader, writer


@asynccontextmanager
async def running(gateway, game, limits=None, **options):
    """The default room plays grid, so the gateway has to ask for its own game."""
    harness = Harness(
        Settings(
            "1", options={game: {"period": 0.005, **options}}, forwarding_key=KEY, limits=limits or Limits()
        )
    )
    transport, _ = await harness.loop.create_datagram_endpoint(lambda: harness, ("127.0.0.1", 0))
    listener = socket.create_server(("127.0.0.1", 0))
    harness.udp_port, harness.tcp_port = transport.get_extra_info("sockname")[1], listener.getsockname()[1]
    pump = asyncio.create_task(harness.pump(transport))
    harness.gateway = asyncio.create_task(gateway.serve(service_config(listener, harness.udp_port)))
    try:
        yield harness
    finally:
        for writer in harness.writers:
            writer.transport.abort()
        for task in (harness.gateway, pump):
            task.cancel()
            with suppress(asyncio.CancelledError):
                await task
        transport.close()
