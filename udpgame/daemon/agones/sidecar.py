"""The REST interface of the Agones sidecar (its "SDK server"). Every call blocks.

The sidecar's JSON is made from protocol buffers, so a 64-bit number is a string, such as "12".
"""

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException
from typing import Any, NamedTuple

from udpgame.protocol.text import printable

ANSWER_SECONDS = 2.0
MAX_ANSWER_BYTES = 1 << 20
LAST_ALLOCATED = "agones.dev/last-allocated"


class SidecarError(Exception):
    """A call failed. The message is one line."""


class Counter(NamedTuple):
    used: int
    capacity: int


class ValueList(NamedTuple):
    values: frozenset[str]
    capacity: int


class GameServer(NamedTuple):
    """What Agones has on record about this server."""

    state: str
    last_allocated: str
    """It changes with each allocation, even of a server that was allocated already."""
    counters: dict[str, Counter]
    lists: frozenset[str]


class Sidecar:
    def __init__(self, port: int) -> None:
        self.port = port

    def ready(self) -> None:
        self._call("POST", "/ready", {})

    def health(self) -> None:
        self._call("POST", "/health", {})

    def shutdown(self) -> None:
        self._call("POST", "/shutdown", {})

    def game_server(self) -> GameServer:
        answer = self._call("GET", "/gameserver")
        with _parsing("/gameserver"):
            status = answer["status"]
            counters = {
                name: Counter(int(counter.get("count", 0)), int(counter.get("capacity", 0)))
                for name, counter in status.get("counters", {}).items()
            }
            allocated = answer.get("object_meta", {}).get("annotations", {}).get(LAST_ALLOCATED, "")
            return GameServer(str(status["state"]), allocated, counters, frozenset(status.get("lists", ())))

    def set_counter(self, name: str, counter: Counter) -> None:
        body = {"count": str(counter.used), "capacity": str(counter.capacity)}
        self._call("PATCH", f"/v1beta1/counters/{name}", body)

    def get_list(self, name: str) -> ValueList:
        """Unlike `game_server`, this shows the changes that the sidecar has yet to pass on."""
        answer = self._call("GET", path := f"/v1beta1/lists/{name}")
        with _parsing(path):
            return ValueList(frozenset(map(str, answer.get("values", ()))), int(answer.get("capacity", 0)))

    def add_to_list(self, name: str, value: str) -> None:
        self._call("POST", f"/v1beta1/lists/{name}:addValue", {"value": value})

    def remove_from_list(self, name: str, value: str) -> None:
        self._call("POST", f"/v1beta1/lists/{name}:removeValue", {"value": value})

    def _call(self, method: str, path: str, body: object = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        try:
            # Not urllib, which would send the call to the proxy in `http_proxy`.
            with closing(HTTPConnection("localhost", self.port, timeout=ANSWER_SECONDS)) as connection:
                connection.request(method, path, data, {"Content-Type": "application/json"})
                with connection.getresponse() as response:
                    answer = response.read(MAX_ANSWER_BYTES)
        except OSError as error:
            raise SidecarError(f"no answer from TCP port {self.port}: {error.strerror or error}") from None
        except HTTPException:
            raise SidecarError(f"the answer from TCP port {self.port} is not HTTP") from None
        if response.status != 200:
            why = printable(answer[:200].decode(errors="replace").strip())
            raise SidecarError(f"{method} {path} failed with status {response.status}: {why}")
        with _parsing(path):
            return json.loads(answer)


@contextmanager
def _parsing(path: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError):
        raise SidecarError(f"the answer to {path} is not what an Agones sidecar sends") from None
