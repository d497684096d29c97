"""What TCP peers send. The gateways and the telnet server run whole, on loopback, in virtual time."""

import asyncio
import selectors
import socket
import threading
from contextlib import suppress
from functools import partial
from types import SimpleNamespace

from client_urwid.screen.keys import KeyDecoder
from client_urwid.screen.kitty import KeyEvent
from client_urwid.telnet import server as telnet
from client_urwid.telnet.negotiation import Negotiation
from tests.fuzz.steps import Target, script, steps_of
from tests.fuzz.traffic import OPTIONS
from tests.tcp.services import KEY, service_config
from udpgame.gateways import maze, universe
from udpgame.gateways.sexp import read_untrusted, write_string
from udpgame.server.addresses import Address
from udpgame.server.core import Server
from udpgame.server.events import RoomFailed
from udpgame.server.settings import Settings

NEGOTIATION = b"\xff\xfd\x01\xff\xfd\x03\xff\xfb\x1f\xff\xfa\x1f\x00\x32\x00\x10\xff\xf0\xff\xfb\x18\x1b[1;2R"
KEYS = b"i\x1b[A\x1bOB\x1b[1;5C\x1b[<0;10;5M\x1b[M !!\xc3\xa9\t\x7f?\x0c\r\0 "
KITTY_KEYS = (
    b"\x1b[?0u\x1b[?62;c\x1b[?31u\x1b[A\x1b[1;1:2A\x1b[32;;32u\x1b[1;129:3A\x1b[1096:1064:105;2;1064u"
    b"\x1b[1096::105;1:3u\x1b[57441u\x1b[3;1:3~\x1b[O\x1b[I\x1b[13u\x1b[13;1:3u"
)
RACKET = [b'(REGISTER ((name "Ada\\u00e9")))\n', b"(goto 10 2.5e1)\n[goto 1/3 |a b|]\r\n"]


class JumpingLoop(asyncio.SelectorEventLoop):
    """Loopback delivers before `send` returns, so with nothing to read there is nothing to wait for."""

    def __init__(self):
        self._now = 0.0
        self._older_threads = set(threading.enumerate())
        selector = selectors.DefaultSelector()
        selector.select = partial(self._select, selector.select)
        super().__init__(selector)

    def time(self):
        return self._now

    def _select(self, select, timeout):
        for thread in set(threading.enumerate()) - self._older_threads:
            thread.join()  # `connect` resolves its host on one.
        if not (ready := select(0)):
            assert timeout is not None, "everything waits for something else"
            self._now += timeout
        return ready


class Host(asyncio.DatagramProtocol):
    def __init__(self):
        self._loop = asyncio.get_running_loop()
        self.server = Server(Settings(options=OPTIONS, forwarding_key=KEY), self._loop.time())
        self._timer = None

    def connection_made(self, transport):
        self._transport = transport

    def datagram_received(self, data, address):
        self.server.receive(data, Address(address), self._loop.time())
        self._advance()

    def _advance(self):
        self.server.advance(self._loop.time() + 1e-6)
        for datagram, (address, _) in self.server.outbox:
            self._transport.sendto(datagram, address)
        self.server.outbox.clear()
        self.connection_lost(None)
        self._timer = self._loop.call_at(min(self.server.deadline, self._loop.time() + 1), self._advance)

    def connection_lost(self, error):
        if self._timer:
            self._timer.cancel()


async def call(service, pause, data):
    """Send each step after a pause, and hang up. Returns the number of joins that came of it."""
    loop, faults = asyncio.get_running_loop(), []
    loop.set_exception_handler(lambda _, context: faults.append(context))
    transport, host = await loop.create_datagram_endpoint(Host, ("127.0.0.1", 0))
    listener = socket.create_server(("127.0.0.1", 0))
    serving = asyncio.create_task(
        service.serve(service_config(listener, transport.get_extra_info("sockname")[1]))
    )
    reader, writer = await asyncio.open_connection(sock=socket.create_connection(listener.getsockname()))
    with suppress(OSError):
        for wait, payload in steps_of(data)[:12]:
            writer.write(payload)
            await asyncio.sleep(pause * (wait % 8))
        writer.write_eof()
        await asyncio.wait_for(reader.read(), 1)
    writer.transport.abort()
    serving.cancel()
    await asyncio.wait([serving])
    transport.close()
    await asyncio.sleep(0)
    for fault in faults:
        raise fault.get("exception") or AssertionError(fault)
    assert not any(isinstance(event, RoomFailed) for event in host.server.events)
    return host.server.counters.joins


def run_service(service, pause, data):
    with asyncio.Runner(loop_factory=JumpingLoop) as runner:
        return runner.run(call(service, pause, data))


def run_keys(data):
    """The telnet server's two parsers alone, which is a thousand times faster."""
    transport = SimpleNamespace(write=len, is_closing=bool, get_extra_info=lambda *_: None)
    negotiation, decoder = Negotiation(transport, lambda columns, rows: None), KeyDecoder()
    keys = [key for _, part in steps_of(data) for key in decoder.feed(negotiation.keys_in_untrusted(part))]
    assert all((key.name + key.text).isprintable() for key in keys if isinstance(key, KeyEvent))
    return keys


def run_sexp(data):
    text = data.decode(errors="replace")
    assert read_untrusted(write_string(text).encode()) == text
    return read_untrusted(data)


def telnet_seeds():
    opening = [(2, NEGOTIATION), (2, b"Ada\r\n")]
    yield script([*opening, (2, b"\r"), (2, KEYS), (2, b"x"), (1, b"x")])
    yield script([*opening, (1, b"c"), (2, b"den\t\x1b[B\r"), (2, b"\r"), (1, KEYS), (1, b"\xff\xf4")])
    yield script([*opening, (1, b"s"), (1, b"sn"), (1, KEYS), (2, b"\x1b[Bw"), (1, b"\x03")])
    yield script([*opening, (2, KITTY_KEYS), (2, KITTY_KEYS), (1, b"\x1b[99;5u")])


def conversations(*talks):
    return lambda: [script((4, line) for line in talk) for talk in talks]


TARGETS = {
    "maze-gateway": Target(
        partial(run_service, maze, 0.01),
        conversations([b"H\x05Ada#1", b"M\x01.M\x01N", b"M\x01E"], [b"H\x01B", b"M\x01f"]),
    ),
    "universe-gateway": Target(partial(run_service, universe, 0.05), conversations([*RACKET, *RACKET])),
    "sexp": Target(run_sexp, lambda: b"".join(RACKET).splitlines()),
    "telnet": Target(partial(run_service, telnet, 0.1), telnet_seeds),
    "keys": Target(run_keys, conversations([NEGOTIATION, KEYS], [NEGOTIATION, KITTY_KEYS, KEYS])),
}
