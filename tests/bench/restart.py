"""How soon clients are playing again after a restart: `python -m tests.bench.restart`.

The time runs from the new server's announcement until a client has its first view of the game. Each client
is a real `Reconnector` with its own socket, and there are ten to a named room of grid. So that one process
can run them all, a client decodes only its first view, and does nothing more once it is back.
"""

import argparse
import heapq
import math
import os
import selectors
import signal
import socket
import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from time import monotonic

from tests.daemon.players import status_of
from tests.ports import reserve_port
from tests.real_server import real_server
from udpgame import Moment, Reconnected
from udpgame.client.core import Client
from udpgame.client.reconnector import Reconnector
from udpgame.daemon.descriptors import raise_open_file_limit
from udpgame.protocol.handshake import Request

ROOM_SIZE = 10
JOINING_AT_ONCE = 100
DOWN_SECONDS = 8
"""Long enough for the clients' back-off to reach its longest wait."""
GIVE_UP_SECONDS = 30
ENDINGS = {"kill -9": signal.SIGKILL, "stop": signal.SIGTERM}


class Crowd:
    def __init__(self, stack, address):
        self._stack, self._address = stack, address
        self._selector = stack.enter_context(selectors.DefaultSelector())
        self._clients, self._wakes_at, self._timers = [], [], []
        self.playing = set()
        self.back_at = {}
        self._reconnected = set()

    def add(self):
        number = len(self._clients)
        sock = self._stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        sock.setblocking(False)
        self._selector.register(sock, selectors.EVENT_READ, number)
        request = Request(f"p{number}", room=f"r{number // ROOM_SIZE}", identity=f"key {number}")
        self._clients.append((Reconnector(request, monotonic(), Client), sock))
        self._wakes_at.append(math.inf)
        self._flush(number)

    def run(self, seconds, until=lambda: False):
        end = monotonic() + seconds
        while not until() and monotonic() < end:
            for key, _ in self._selector.select(0.005):
                with suppress(OSError):
                    while True:
                        self._clients[key.data][0].receive(key.fileobj.recv(2000), monotonic())
                self._flush(key.data)
            now = monotonic()
            while self._timers and self._timers[0][0] <= now:
                at, number = heapq.heappop(self._timers)
                if at == self._wakes_at[number]:
                    self._wakes_at[number] = math.inf
                    self._flush(number)

    def _flush(self, number):
        core, sock = self._clients[number]
        if core.deadline <= (now := monotonic()):
            core.advance(now)
        for datagram in core.outbox:
            sock.sendto(datagram, self._address)
        for event in core.events:
            if isinstance(event, Reconnected) and event.welcome.room == f"r{number // ROOM_SIZE}":
                self._reconnected.add(number)
            elif isinstance(event, Moment):
                core.client.views = None
                self.playing.add(number)
                if number in self._reconnected:
                    self.back_at[number] = now
                    self._reconnected.remove(number)
                    self._selector.unregister(sock)
                    self._wakes_at[number] = -math.inf  # It sets no more timers.
        core.outbox.clear()
        core.events.clear()
        if (deadline := core.deadline) < self._wakes_at[number]:
            self._wakes_at[number] = deadline
            heapq.heappush(self._timers, (deadline, number))


def measure(count, number, down_seconds):
    """Each client's time, and how many played before, came back, and are on the new server."""
    with ExitStack() as stack, ThreadPoolExecutor(1) as thread:
        server = stack.enter_context(real_server(period=0.2, port=reserve_port()))
        crowd = Crowd(stack, server.address)
        for first in range(0, count, JOINING_AT_ONCE):
            for _ in range(min(JOINING_AT_ONCE, count - first)):
                crowd.add()
            crowd.run(0.3)
        crowd.run(GIVE_UP_SECONDS, until=lambda: len(crowd.playing) == count)
        crowd.run(1)
        admitted = len(crowd.playing)  # A busy server refuses the rest.
        server.process.send_signal(number)
        crowd.run(GIVE_UP_SECONDS, until=lambda: server.process.poll() is not None)
        crowd.run(down_seconds)

        def start():
            return stack.enter_context(real_server(period=0.2, port=server.port)), monotonic()

        starting = thread.submit(start)
        crowd.run(GIVE_UP_SECONDS, until=lambda: len(crowd.back_at) == admitted)
        restarted, started = starting.result()
        players = status_of(server.port)["players"]
        restarted.process.kill()
    times = [at - started for at in crowd.back_at.values()] or [math.inf]
    return times, (admitted, len(crowd.back_at), players)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, nargs="+", default=[10, 1000])
    parser.add_argument("--down", type=float, nargs="+", default=[0, DOWN_SECONDS], metavar="SECONDS")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    raise_open_file_limit()
    print(f"Seconds until playing again: the median of {arguments.runs} runs. Counts are the worst run's.")
    print("clients  ended by  down for  median  slowest  admitted  came back  players")
    for count in arguments.clients:
        for ending, number in ENDINGS.items():
            for down in arguments.down:
                runs = [measure(count, number, down) for _ in range(arguments.runs)]
                times, counts = zip(*runs, strict=True)
                middle = statistics.median(map(statistics.median, times))
                slowest = statistics.median(map(max, times))
                # The three counts should be equal. The worst run is where they differ most, or are lowest.
                admitted, back, players = max(counts, key=lambda run: (max(run) - min(run), -run[0]))
                row = f"{count:7}  {ending:8}  {down:6g} s  {middle:6.2f}  {slowest:7.2f}"
                print(f"{row}  {admitted:8}  {back:9}  {players:7}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(XDG_STATE_HOME=folder, XDG_DATA_HOME=folder)
        main()
