"""The real client core on a blocking socket, and ways to look at processes, for tests of the daemon."""

import socket
import subprocess
import time
from contextlib import suppress

from tests.real_server import MAX_WAIT
from udpgame.client.core import Client, State
from udpgame.daemon.pidfile import default_pid_file
from udpgame.daemon.status import read_status, status_socket_path
from udpgame.protocol.handshake import Request


class Player:
    """Its socket is connected, so like a NAT it drops replies from any address but the one it asked."""

    def __init__(self, port, host="127.0.0.1", secret=b"", source="", **request):
        self.sock = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, socket.SOCK_DGRAM)
        self.sock.bind((source, 0))
        self.sock.connect((host, port))
        self.sock.settimeout(0.01)
        self.client = Client(Request(**request), time.monotonic(), secret=secret)
        self.until(lambda: self.client.state is not State.CONNECTING)
        self.refusal = None if self.client.welcomed else str(self.client.events[-1])

    def __del__(self):
        self.sock.close()

    def until(self, condition):
        deadline = time.monotonic() + MAX_WAIT
        while True:
            self.client.advance(time.monotonic())
            with suppress(TimeoutError, ConnectionRefusedError):
                while self.client.outbox:
                    self.sock.send(self.client.outbox.pop(0))
                if result := condition():
                    return result
                self.client.receive(self.sock.recv(2000), time.monotonic())
            assert time.monotonic() < deadline, "it never came true"

    def act(self, action="up"):
        """Returns once the server has run it."""
        number = self.client.act(self.client.game.action_set.parse(action), time.monotonic())
        self.until(lambda: self.client.moment and self.client.moment.ack >= number)

    def until_tick(self, tick):
        self.until(lambda: self.client.moment and self.client.moment.tick >= tick)

    def goodbye(self):
        goodbye = self.until(lambda: self.client.goodbye)
        assert not goodbye.link_lost
        return goodbye

    def leave(self):
        self.client.leave(time.monotonic())
        return self.goodbye()


def status_of(port):
    return read_status(status_socket_path(default_pid_file(port)))


def alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")
