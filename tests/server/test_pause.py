import asyncio
from functools import partial

from tests.app.fake_display import FakeDisplay
from tests.real_server import real_server
from tests.virtual import join, network, of_type
from udpgame import Moment, connect
from udpgame.app.flow import App
from udpgame.app.joining import JoinOptions
from udpgame.client.core import Client
from udpgame.protocol.reliable import Message, MessageKind


def pause(net, peer, paused=True):
    peer.client.send_message(Message(MessageKind.PAUSE, {"paused": paused}), peer.now)
    peer.flush()
    net.run(1)


def ticks_during(net, peer, seconds):
    before = peer.client.moment.tick
    net.run(seconds)
    return peer.client.moment.tick - before


def test_the_bots_do_not_shoot_a_player_who_has_paused_and_no_tick_is_skipped():
    net = network("delay 20ms", game="grid", size=6, bots=3)
    pause(net, ada := join(net))
    assert ticks_during(net, ada, 60) == 0 and not ada.client.goodbye
    pause(net, ada, False)
    assert net.run(60, until=lambda: ada.client.goodbye) and ada.client.goodbye.reason == "killed"
    ticks = [moment.tick for moment in of_type(ada.events, Moment)]
    assert ticks == list(range(ticks[0], ticks[-1] + 1))


def test_nobody_can_pause_another_persons_game():
    net = network(game="grid")
    pause(net, ada := join(net))
    ada.leave()
    pause(net, bo := join(net))
    join(net, role="watch")
    assert ticks_during(net, bo, 1) >= 4
    pause(net, bo)
    assert ticks_during(net, bo, 1) >= 4


def test_the_help_pauses_and_any_way_of_closing_it_resumes(monkeypatch):
    sent, send = [], Client.send_message
    monkeypatch.setattr(Client, "send_message", lambda *all: sent.append(all[1]) or send(*all))

    async def play(server):
        display = FakeDisplay()
        playing = asyncio.create_task(App(display, partial(connect, *server.address), JoinOptions()).play())
        await display.until("Score")
        display.press("?")
        await display.until("the game is paused")
        display.press("l", "?", "tab", "tab", "x")
        await playing

    with real_server() as server:
        asyncio.run(play(server))
    assert [each.body["paused"] for each in sent if each.kind == MessageKind.PAUSE] == [True, False] * 2
