import os
import signal
import socket
import sys
from http.client import HTTPConnection

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.daemon.players import Player, alive, status_of
from tests.real_server import MAX_WAIT, eventually, real_server
from udpgame.daemon.children import Child


def scrape(port):
    connection = HTTPConnection("127.0.0.1", port, timeout=MAX_WAIT)
    connection.request("GET", "/metrics")
    families = text_string_to_metric_families(connection.getresponse().read().decode())
    return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}


def test_metrics_tell_what_happened_and_their_process_is_restarted():
    with real_server("--metrics-port", 0, "--timeout", 1, "--delivery", "once") as server:
        port, silent = server.services["metrics"], Player(server.port)
        silent.sock.send(b"junk")
        eventually(lambda: status_of(server.port)["evictions"])
        metrics = scrape(port)
        assert metrics["udpgame_evictions_total",] == metrics["udpgame_rooms",] == 1
        assert metrics["udpgame_players",] == 0
        assert metrics["udpgame_rejections_total", "stranger"] == 1
        assert metrics["udpgame_tick_lateness_seconds_bucket", "+Inf"] == metrics["udpgame_ticks_total",] > 0
        assert metrics["udpgame_tick_seconds_sum",] > 0
        assert metrics["udpgame_datagrams_total", "sent"] >= metrics["udpgame_ticks_total",]

        os.kill(status_of(server.port)["services"]["metrics"]["pid"], signal.SIGKILL)
        eventually(lambda: "metrics ended with status -9; restarting" in server.log)
        assert scrape(port)["udpgame_service_restarts_total", "metrics"] == 1
        pid = status_of(server.port)["services"]["metrics"]["pid"]
    assert not alive(pid)


@pytest.mark.skipif(sys.platform != "linux", reason="needs all of 127/8")
def test_services_honour_bind_reach_the_server_and_die_with_it():
    flags = [
        word
        for flag in ("--telnet", "--maze-port", "--universe-port", "--metrics-port")
        for word in (flag, 0)
    ]
    with real_server(*flags, bind="127.0.0.2") as server:
        for name in ("telnet", "maze", "universe"):
            socket.create_connection(("127.0.0.2", server.services[name])).close()
        assert scrape(server.services["metrics"])["udpgame_rooms",] == 1
        assert Player(server.port, "127.0.0.1").leave().reason == "left"  # The children use this address.
        with socket.create_connection(("127.0.0.2", server.services["telnet"]), MAX_WAIT) as telnet:
            assert telnet.recv(1) == b"\xff"
        with socket.socket() as own:  # It could not be bound if telnet listened everywhere.
            own.bind(("127.0.0.3", server.services["telnet"]))

        services = status_of(server.port)["services"].values()
        assert [service["restarts"] for service in services] == [0] * 4
        server.process.kill()
        eventually(lambda: not any(alive(service["pid"]) for service in services))


def test_a_child_that_will_not_stop_is_killed(tmp_path, monkeypatch, caplog):
    (tmp_path / "stubborn.py").write_text("import time; print('here', flush=True); time.sleep(60)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    caplog.set_level("INFO", "udpgame")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        child = Child("stubborn", ["stubborn"], [listener])
        child.start()
        eventually(lambda: "stubborn: here" in caplog.messages)
        pid = child.describe()["pid"]
        child.stop()
        child.reap(0.01)
        eventually(lambda: not alive(pid))
    assert child.describe()["restarts"] == 0
