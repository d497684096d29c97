"""The control socket, beside the pid file. Only the server's own user can connect to it.

    request   {"command": "kick", ...}        one line of JSON
    reply     {"result": ...} or {"error": "why, and what to do"}

A thread serves it, so neither a slow peer nor a slow disk can delay a tick. Only the loop's thread may touch
the `Server`, so a command passes that part of its work to `on_loop`.
"""

import json
import socket
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager
from pathlib import Path
from queue import SimpleQueue
from typing import Any, TypeVar

from udpgame.daemon.log import log
from udpgame.daemon.unix_socket import connect, listening
from udpgame.protocol.wire import Rejected, decode_untrusted_json, field

T = TypeVar("T")
Command = Callable[[Mapping[str, Any]], object]
"""Given the request, it returns a result that JSON can hold, or raises ControlError."""

MAX_REQUEST_BYTES = 16_384
PEER_SECONDS = 2.0
"""How long a peer that neither writes nor reads may keep others waiting."""
ANSWER_SECONDS = 10.0


class ControlError(Exception):
    """The command was not carried out. The message is one line, which says why, and what to do."""


def control_socket_path(pid_file: Path) -> Path:
    return pid_file.with_name(f"{pid_file.name}.control")


class ControlServer:
    """The loop calls `run_waiting` whenever `fileno` can be read."""

    def __init__(self, listener: socket.socket, wakeup: tuple[socket.socket, socket.socket]) -> None:
        self.commands: dict[str, Command] = {}
        self._listener = listener
        self._wakeup_reader, self._wakeup_writer = wakeup
        self._waiting: SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = SimpleQueue()

    def start(self) -> None:
        threading.Thread(target=self._accept_forever, name="control", daemon=True).start()

    def fileno(self) -> int:
        return self._wakeup_reader.fileno()

    def on_loop(self, call: Callable[[], T]) -> T:
        """For a command: have the loop make this call between two ticks, and wait for its result."""
        result: Future[T] = Future()
        self._waiting.put((call, result))
        self._wakeup_writer.send(b"\0")
        return result.result()

    def run_waiting(self) -> None:
        self._wakeup_reader.recv(1)
        call, result = self._waiting.get_nowait()
        try:
            result.set_result(call())
        except Exception as error:  # It is raised again in the command's thread.
            result.set_exception(error)

    def _accept_forever(self) -> None:
        while self._listener.fileno() >= 0:
            try:
                with self._listener.accept()[0] as peer:
                    self._serve(peer)
            except OSError:  # Usually the peer has gone. But with no file descriptors left, this would spin.
                time.sleep(0.1)

    def _serve(self, peer: socket.socket) -> None:
        peer.settimeout(PEER_SECONDS)
        with peer.makefile("rb") as reader, peer.makefile("w", encoding="ascii") as writer:
            # Unlike `dumps`, this lets the loop's thread run while a long reply is encoded.
            json.dump(self._reply(reader.readline(MAX_REQUEST_BYTES)), writer)

    def _reply(self, line: bytes) -> dict[str, object]:
        try:
            request = decode_untrusted_json(line)
            if not (command := self.commands.get(name := field(request, "command", ""))):
                raise ControlError(f"the running server has no command {name!r}; restart it to upgrade it")
            return {"result": command(request)}
        except Rejected:
            return {"error": "the server could not read the request"}
        except ControlError as error:
            return {"error": str(error)}
        except Exception:
            log.exception("an operator's command has failed")
            return {"error": "the command failed; see the server's log"}


@contextmanager
def control_server(path: Path) -> Iterator[ControlServer]:
    """Call it only with the pid file locked."""
    reader, writer = socket.socketpair()
    with reader, writer, listening(path, "control", owner_only=True) as listener:
        yield ControlServer(listener, (reader, writer))


def send_command(path: Path, command: str, **arguments: object) -> Any:
    """The command's result. Raises ControlError if the server refuses, and OSError if none answers."""
    request = json.dumps({"command": command, **arguments}).encode() + b"\n"
    if len(request) > MAX_REQUEST_BYTES:
        raise ControlError("that is too long for a command")
    with connect(path, ANSWER_SECONDS) as sock, sock.makefile("rb") as reader:
        sock.sendall(request)
        try:
            reply = json.load(reader)
        except ValueError:
            raise ConnectionResetError("it is stopping") from None
    if "error" in reply:
        raise ControlError(reply["error"])
    return reply["result"]
