"""An Agones sidecar on a free port. It rejects what the real one rejects, with the same status."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class MockSidecar(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.port = self.server_address[1]
        self.state, self.allocations = "Scheduled", 0
        self.counters = {"players": (0, 10), "rooms": (0, 3)}
        """The count and the capacity of each."""
        self.lists = {"rooms": []}
        self.list_capacity = 3
        self.calls = []
        self.raw_answers = {}
        """By path: bytes to send in place of doing the call."""
        self.answering = threading.Event()
        self.answering.set()

    def allocate(self, *rooms):
        self.state, self.allocations = "Allocated", self.allocations + 1
        self.lists["rooms"] += rooms

    def call(self, method, path, body):
        match method, *path.replace(":", "/").split("/")[1:]:
            case "POST", "ready" | "shutdown" as state:
                self.state = state.title()
            case "POST", "health":
                pass
            case "GET", "gameserver":
                counters = {
                    k: {"count": str(n), "capacity": str(most)} for k, (n, most) in self.counters.items()
                }
                lists = {name: self.list(name) for name in self.lists}
                return {
                    "object_meta": {"annotations": {"agones.dev/last-allocated": str(self.allocations)}},
                    "status": {"state": self.state, "counters": counters, "lists": lists},
                }
            case "PATCH", "v1beta1", "counters", name if name in self.counters:
                assert 0 <= int(body["count"]) <= int(body["capacity"]), "out of range"
                self.counters[name] = int(body["count"]), int(body["capacity"])
            case "GET", "v1beta1", "lists", name:
                return self.list(name)
            case "POST", "v1beta1", "lists", name, "addValue":
                assert body["value"] not in self.lists[name], "already exists"
                assert len(self.lists[name]) < self.list_capacity, "out of range"
                self.lists[name].append(body["value"])
            case "POST", "v1beta1", "lists", name, "removeValue":
                self.lists[name].remove(body["value"])
            case _:
                raise LookupError("not found")
        return {}

    def list(self, name):
        return {"capacity": str(self.list_capacity), "values": self.lists[name][:]}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        self.server.calls.append(self.path)
        self.server.answering.wait()
        with suppress(ConnectionError):
            self.wfile.write(self.server.raw_answers.get(self.path) or self.answer(body))

    do_POST = do_PATCH = do_GET

    def answer(self, body):
        try:
            status, answer = 200, self.server.call(self.command, self.path, body)
        except (AssertionError, LookupError, ValueError) as error:
            status, answer = 500, {"code": 2, "message": str(error)}
        return f"HTTP/1.0 {status} -\r\n\r\n{json.dumps(answer)}".encode()


@contextmanager
def mock_sidecar():
    with MockSidecar() as sidecar:
        threading.Thread(target=sidecar.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield sidecar
        finally:
            sidecar.answering.set()
            sidecar.shutdown()
