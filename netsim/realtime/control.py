"""The Unix socket through which `netsim set` and `netsim stats` drive a running proxy or exec.

A connection carries one line of JSON each way:

    request  {"version": 1, "set": "up loss 5%"}      without "set", it changes nothing
    reply    {"changed": TEXT, "text": SUMMARY, "stats": SUMMARY AS JSON}  or  {"error": TEXT}
"""

import json
import os
import socket
import socketserver
import stat
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from netsim.link.description import describe_directions
from netsim.link.grammar import LinkError
from netsim.realtime.changes import parse_change_line
from netsim.realtime.emulator import Emulator

_VERSION = 1
_LONGEST_REQUEST = 1 << 20
_TIMEOUT_SECONDS = 10
_STOP_CHECK_SECONDS = 0.05


@contextmanager
def control_socket(path: str, emulator: Emulator) -> Iterator[None]:
    class Handler(socketserver.StreamRequestHandler):
        timeout = _TIMEOUT_SECONDS

        def handle(self) -> None:
            with suppress(OSError):  # the client has left, or never spoke
                reply = _answer(emulator, self.rfile.readline(_LONGEST_REQUEST))
                self.wfile.write(json.dumps(reply).encode() + b"\n")

    with socketserver.ThreadingUnixStreamServer(path, Handler, bind_and_activate=False) as server:
        server.daemon_threads, server.request_queue_size = True, socket.SOMAXCONN
        _listen(server, path)
        threading.Thread(target=server.serve_forever, args=[_STOP_CHECK_SECONDS], daemon=True).start()
        try:
            yield
        finally:
            with suppress(FileNotFoundError):
                os.unlink(path)
            server.shutdown()


def check_control_path(path: str) -> None:
    """Raises OSError if the socket could not be made there. It changes nothing."""
    with _naming_errors(path):
        if os.path.lexists(path) and not _is_abandoned(path):
            raise FileExistsError
        tempfile.TemporaryFile(dir=os.path.dirname(path) or ".").close()
        with socket.socket(socket.AF_UNIX) as probe:
            probe.connect_ex(path)  # this raises only if the path is too long for a socket's address


def request(path: str, change: str | None = None) -> dict[str, Any]:
    """Raises LinkError if the change is refused, and OSError if nothing answers."""
    message = {"version": _VERSION} if change is None else {"version": _VERSION, "set": change}
    try:
        with socket.socket(socket.AF_UNIX) as connection, connection.makefile("rb") as replies:
            connection.settimeout(_TIMEOUT_SECONDS)
            connection.connect(path)
            connection.sendall(json.dumps(message).encode() + b"\n")
            reply = _decode(replies.readline())
    except OSError as error:
        problem = f"cannot reach netsim at {path}: {error.strerror or error}"
        raise OSError(f"{problem}; give the path that a running proxy or exec has as --control") from None
    if "error" in reply:
        raise LinkError(reply["error"])
    if "stats" not in reply:
        raise OSError(f"what listens at {path} did not answer as netsim does")
    return reply


def _answer(emulator: Emulator, line: bytes) -> dict[str, Any]:
    message = _decode(line)
    if message.get("version") != _VERSION or not isinstance(change := message.get("set", ""), str):
        return {"error": f'a request is one line of JSON, such as {{"version": {_VERSION}, "set": "3g"}}'}
    try:
        changes = parse_change_line(change)
    except LinkError as error:
        return {"error": str(error)}
    if changes:
        emulator.change(changes)
    summary = emulator.summarize()
    return {"changed": describe_directions(changes), "text": summary.as_text(), "stats": summary.as_json()}


def _decode(line: bytes) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(message := json.loads(line), dict):
            return message
    return {}


def _listen(server: socketserver.UnixStreamServer, path: str) -> None:
    with _naming_errors(path):
        if _is_abandoned(path):
            os.unlink(path)
        server.server_bind()
        os.chmod(path, 0o600)  # whoever connects can make netsim read a file, as a trace
        server.server_activate()


@contextmanager
def _naming_errors(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        reason = "it is in use, or is not a socket" if os.path.lexists(path) else error.strerror or error
        raise OSError(f"cannot make the control socket {path}: {reason}; choose another path") from None


def _is_abandoned(path: str) -> bool:
    """Whether it is a socket that nothing listens on, as `kill -9` leaves behind."""
    if not os.path.lexists(path) or not stat.S_ISSOCK(os.lstat(path).st_mode):
        return False
    with socket.socket(socket.AF_UNIX) as probe:
        try:
            probe.settimeout(_TIMEOUT_SECONDS)
            probe.connect(path)
        except ConnectionRefusedError:
            return True
    return False
