"""A telnet client with a pyte screen, written from the RFCs, and a telnet server in a thread."""

import asyncio
import re
import socket
import struct
import threading
import time
from contextlib import contextmanager, suppress

import pyte

from client_urwid.screen.terminal import RESTORE
from client_urwid.telnet.server import serve
from tests.real_server import MAX_WAIT
from tests.tcp.services import service_config

IAC, DONT, DO, WONT, WILL, SB, SE, IP = (bytes([code]) for code in (255, 254, 253, 252, 251, 250, 240, 244))
BINARY, ECHO, SGA, NAWS = (bytes([code]) for code in (0, 1, 3, 31))
OPTION = re.compile(rb"\xff[\xfb-\xfe].", re.DOTALL)
UP, DOWN, RIGHT, LEFT = (b"\x1b[" + bytes([letter]) for letter in b"ABCD")


def window_size(columns, rows):
    return IAC + SB + NAWS + struct.pack(">HH", columns, rows).replace(IAC, IAC + IAC) + IAC + SE


class TelnetClient:
    """With `silent` it answers nothing, like nc with its output in a file."""

    def __init__(self, port, size=(80, 24), silent=False, utf8=True, receive_buffer=None, source="127.0.0.1"):
        self.socket = socket.socket()
        self.socket.bind((source, 0))
        if receive_buffer:
            self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, receive_buffer)
        self.socket.settimeout(MAX_WAIT)
        self.socket.connect(("127.0.0.1", port))
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.screen = pyte.Screen(*size)
        self.received = b""
        self.closed = False
        self._silent = silent
        self._unfinished = b""
        self._stream = pyte.ByteStream(self.screen)
        self._stream.use_utf8 = utf8
        if not silent:
            self.screen.write_process_input = lambda report: self.send(report.encode())

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.socket.close()

    @property
    def text(self):
        return "\n".join(self.screen.display)

    def send(self, data):
        self.socket.sendall(data)

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        self.send(window_size(columns, rows))

    def read(self):
        data = self.socket.recv(65536)
        self.closed = not data
        self.received += data
        data = self._unfinished + data
        for command in () if self._silent else OPTION.findall(data):
            verb, option = command[1:2], command[2:]
            if verb in (WILL, DO):
                self.send(IAC + (DO if verb == WILL else WILL) + option)
            if verb + option == DO + NAWS:
                self.send(window_size(self.screen.columns, self.screen.lines))
        shown, iac, rest = OPTION.sub(b"", data).partition(IAC)
        self._unfinished = iac + rest
        self._stream.feed(shown)

    def until(self, condition):
        deadline = time.monotonic() + MAX_WAIT
        while not condition():
            assert not self.closed and time.monotonic() < deadline, self.text
            try:
                self.read()
            except TimeoutError:
                raise AssertionError(self.text) from None

    def sees(self, pattern):
        self.until(lambda: re.search(pattern, self.text))

    def enter_lobby(self, name=""):
        self.sees("call you")
        self.send(name.encode() + b"\r\0")
        self.sees("Rooms[^$]*quit")

    def play(self, game):
        games = re.findall(r"^ +(\w+) ", self.text.partition("Games")[2].partition("Rooms")[0], re.MULTILINE)
        self.send(UP * len(games) + DOWN * games.index(game) + b"\r\0")

    def exit_message(self):
        """What is printed after the terminal has been restored, once the server has closed."""
        self.until(lambda: self.closed)
        _, restored, message = self.received.rpartition(RESTORE)
        assert restored, "the terminal was not restored"
        assert b"\x1b" not in message
        return message.decode()


@contextmanager
def telnet_server(server, timeouts=None):
    """Yields its port. Unlike the daemon's child, it sees a test's timeouts and patches."""
    loop = asyncio.new_event_loop()
    faults = []
    loop.set_exception_handler(lambda _, fault: faults.append(fault))
    listener = socket.create_server(("127.0.0.1", 0))
    serving = loop.create_task(serve(service_config(listener, server.port), timeouts))

    def run():
        with asyncio.Runner(loop_factory=lambda: loop) as runner, suppress(asyncio.CancelledError):
            runner.get_loop().run_until_complete(serving)

    thread = threading.Thread(target=run)
    thread.start()
    try:
        yield listener.getsockname()[1]
    finally:
        loop.call_soon_threadsafe(serving.cancel)
        thread.join()
    assert not faults
