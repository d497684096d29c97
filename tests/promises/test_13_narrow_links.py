"""Short runs. `netsim suite` makes the long ones."""

import pytest

from netsim.lab.experiment import Experiment
from netsim.lab.network import Network
from netsim.link.grammar import parse_two_way
from tests.virtual import goodbye, join, moments, network, of_type, record
from udpgame import Told
from udpgame.client import handshake
from udpgame.client.transport import Transport
from udpgame.games.registry import game_names
from udpgame.protocol.client_delivery import ClientDelivery
from udpgame.protocol.messages import NOTHING
from udpgame.protocol.wire import Kind
from udpgame.server.settings import Settings

NARROW = "delay 50ms rate 30kbit 28"
LOSSY = "delay 50ms rate 56kbit 28 loss 5%"
FAR = "delay 650ms loss 2% rate 20kbit 28"


def run(link, game, seconds=40, players=2, **changes):
    return Experiment(parse_two_way(link), game, players, seconds=seconds, **changes).run()


def streaming(link, seed=1, padding=250):
    """A player who gets 30 snapshots a second, which take about 90 kbit/s."""
    net = network(link, seed, period=1 / 30)
    net.server.rooms.get("main").simulation.rules.padding = padding
    return net, join(net)


def views_in(net, player, seconds):
    before = len(moments(player))
    net.run(seconds)
    return len(moments(player)) - before


def longest_queue(net, link, seconds):
    return max(net.run(0.05) or link.queue_empty_at - net.now for _ in range(int(seconds / 0.05)))


@pytest.mark.parametrize(
    ("link", "game", "p99", "views"),
    [
        (NARROW, "shooter", 650, 9),
        (LOSSY, "crash", 400, 20),
        (LOSSY, "maze", 300, 5),
        (FAR, "crash", 2800, 8),
    ],
)
def test_a_keystroke_is_confirmed_promptly_on_a_narrow_link(link, game, p99, views):
    report = run(link, game, seconds=60)
    assert report["confirmation_ms"]["p99"] <= p99
    assert report["views"]["per_second"] >= views


@pytest.mark.parametrize("game", game_names())
@pytest.mark.parametrize("queue", ["", "limit 3"])
def test_every_game_stays_near_the_ideal_at_20_kbit(game, queue):
    real, ideal = (run(f"delay 50ms rate 20kbit 28 {queue}", game, 30, ideal=each) for each in (False, True))
    assert real["confirmation_ms"]["p95"] <= 2 * ideal["confirmation_ms"]["p95"]
    assert real["views"]["per_second"] >= 0.75 * ideal["views"]["per_second"]
    assert real["final_scores"]["delivered"] == real["final_scores"]["owed"]


def test_without_congestion_control_the_queue_grows():
    assert run(NARROW, "shooter", seconds=15, back_off=False)["confirmation_ms"]["p99"] > 5000


def test_players_behind_one_bottleneck_get_equal_shares():
    shares = run("delay 50ms rate 120kbit 28", "shooter", 30, players=4, shared=True)["down_share_percent"]
    assert shares == pytest.approx([25] * 4, rel=0.25)


@pytest.mark.parametrize("wide", ["150kbit", "10mbit"])
@pytest.mark.parametrize("delay", [10, 50, 300])
def test_every_tick_is_sent_again_within_three_seconds_of_the_link_widening(delay, wide):
    net, player = streaming(f"delay {delay}ms rate 30kbit 28 step 15s {wide}")
    net.run(12 - net.now)
    assert views_in(net, player, 3) < 36
    assert player.client.link(player.now).reduced_rate == pytest.approx(10, abs=2)
    net.run(3)
    assert views_in(net, player, 5) >= 149
    assert player.client.link(player.now).reduced_rate is None


def test_the_queue_is_short_again_soon_after_the_link_narrows():
    net, player = streaming("delay 50ms rate 1mbit 28 step 10s 30kbit")
    net.run(10 - net.now)
    assert longest_queue(net, player.down, 2) < 1.5
    assert longest_queue(net, player.down, 20) < 0.4


def test_a_longer_route_is_taken_for_a_queue_only_briefly():
    net, player = streaming("delay 20ms")
    net.run(5)
    player.relink(parse_two_way("delay 220ms"))
    net.run(6)
    assert views_in(net, player, 5) >= 149


@pytest.mark.parametrize("loss", [10, 30])
def test_random_loss_is_not_taken_for_congestion(loss):
    net, player = streaming(f"delay 50ms loss {loss}%")
    net.run(1)
    sent = record(net, "down", Kind.SNAPSHOT)
    net.run(20)
    assert len({datagram[22:26] for _, datagram in sent}) >= 599
    assert player.client.link(player.now).reduced_rate is None


@pytest.mark.parametrize("ways", [("up", "down"), ("down",)])
def test_almost_nothing_is_sent_during_an_outage_and_play_resumes_after_it(ways):
    net, player = streaming("delay 50ms")
    net.run(5)
    player.relink(parse_two_way("delay 50ms", **dict.fromkeys(ways, "loss 100%")))
    net.run(1.5)
    down, up = record(net, "down"), record(net, "up")
    net.run(6)
    assert sum(len(datagram) for _, datagram in down) < 2500
    assert sum(len(datagram) for _, datagram in up) < 500
    player.relink(parse_two_way("delay 50ms"))
    net.run(0.7)
    assert views_in(net, player, 1) >= 29


@pytest.mark.parametrize("paced", [True, False])
def test_repeats_and_reports_build_a_queue_on_the_way_up_only_if_unpaced(paced):
    net = network(back_off=paced)
    net.link = parse_two_way("delay 300ms loss 20%", up="delay 300ms loss 20% rate 10kbit 28")
    player, queues = join(net), []
    for number in range(100):
        player.act(f"note {number}")
        queues.append(longest_queue(net, player.up, 0.3))
    assert (max(queues) < 1.5) == paced


def test_loss_does_not_multiply_a_lockstep_games_traffic():
    clean, lossy = (run(link, "maze")["down"]["bytes"] for link in ("delay 50ms", "delay 50ms loss 2%"))
    assert lossy < 1.5 * clean


def test_tells_the_final_snapshot_and_the_goodbye_arrive_through_a_full_link():
    net, player = streaming(FAR)
    for number in range(10):
        player.act(f"tell {number}")
        net.run(1)
    player.act("finish")
    assert goodbye(net, player).reason == "finished"
    assert [told.text for told in of_type(player.events, Told)] == [f"tell {number}" for number in range(10)]
    assert moments(player)[-1].view["log"] == {}


def test_a_shot_reaches_a_client_that_gets_few_snapshots():
    net = Network(Settings(options={"grid": {"size": 1000, "period": 0.01}}), parse_two_way("delay 50ms"))
    shooter, watcher = join(net), join(net, role="watch", link=parse_two_way("delay 50ms rate 20kbit 28"))
    net.run(5)
    for _ in range(20):
        shooter.act("fire")
        net.run(0.7)
    assert len(moments(watcher)) < len(moments(shooter)) / 3
    assert len({shot.tick for moment in moments(watcher) for shot in moment.view.shots}) == 20


def test_a_client_that_acknowledges_nothing_is_paced_by_its_headers(monkeypatch):
    """As one of the first revision: it reports on a clean link only by a heartbeat twice a second."""

    def send_heartbeat(self, tells_seen, now):
        self.send(Kind.HEARTBEAT, NOTHING, now)
        self._report_at = float("inf")

    monkeypatch.setattr(handshake, "REVISION", 0)
    monkeypatch.setattr(Transport, "send_heartbeat", send_heartbeat)
    monkeypatch.setattr(ClientDelivery, "on_receive", lambda *_: None)
    report = run(NARROW, "shooter", seconds=60)
    assert report["confirmation_ms"]["p99"] < 3000
    assert report["views"]["per_second"] >= 9
