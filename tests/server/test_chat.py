import gc

import pytest

from netsim.lab.network import SERVER_CLOCK
from tests.virtual import BAD_LINKS, join, network, of_type
from udpgame import Told
from udpgame.protocol.chat import MAX_TEXT, ChatLine, Listen, Say, clean_text
from udpgame.protocol.reliable import Message, MessageKind
from udpgame.server.chat import HOST_LIMIT, KEPT_SECONDS, LINES_KEPT, SPEAKER_LIMIT


def send(peer, request):
    assert peer.client.send_message(request.encode(), peer.now)
    peer.flush()


def listener(net, name, key="", after="", **request):
    peer = join(net, name=name, identity=key or name, **request)
    send(peer, Listen(key or name, after))
    return peer


def lines(peer):
    messages = of_type(peer.events, Message)
    return [ChatLine.decode_untrusted(each.body) for each in messages if each.kind == MessageKind.CHAT_LINE]


def heard(peer):
    return [line.refusal or f"{line.name}: {line.text}" for line in lines(peer)]


@pytest.mark.parametrize("link", ["loss", "everything"])
def test_everybody_in_a_room_hears_the_same_lines_once_and_nobody_else_does(link):
    net = network(BAD_LINKS[link])
    ada, bo = listener(net, "ada", room="den"), listener(net, "bo", room="den", role="watch")
    others = [listener(net, "cy"), listener(net, "di", role="browse"), join(net, room="den")]
    for number in range(8):
        for peer in (ada, bo):
            send(peer, Say(number, str(number)))
        net.run(2.5)
    net.run(10)
    assert heard(ada) == heard(bo)
    for name in ("ada", "bo"):
        assert [line.text for line in lines(ada) if line.name == name] == list("01234567")
    assert not any(map(lines, others))


def test_a_line_is_heard_once_across_connections_and_history_is_bounded():
    net = network()
    ada, bo = listener(net, "ada"), listener(net, "bo")
    send(ada, Say(1, "one"))
    net.run(1)
    bo.leave()
    send(ada, Say(2, "two"))
    net.run(1)
    ada.leave()
    again, bo = listener(net, "ada", after=lines(bo)[0].id), listener(net, "bo", after=lines(bo)[0].id)
    send(again, Say(2, "two"))
    net.run(1)
    assert heard(again) == heard(bo) == ["ada: two"]
    for number in range(3, 50):
        send(again, Say(number, "more"))
        net.run(2)
    for wait, kept in ((0, LINES_KEPT), (KEPT_SECONDS, 0)):
        net.pause_server(wait)
        net.run(wait)
        newcomer = listener(net, "cy")
        net.run(1)
        assert len(lines(newcomer)) == kept


def test_a_flood_is_refused_to_its_sender_alone_even_if_it_keeps_rejoining():
    net = network()
    bo, eve = listener(net, "bo"), listener(net, "eve")
    for number in range(12):
        send(eve, Say(number, "spam"))
    net.run(1.5)
    assert heard(bo) == ["eve: spam"] * SPEAKER_LIMIT[1]
    assert heard(eve).count("you are writing too fast") == 12 - SPEAKER_LIMIT[1]

    started = net.now
    for life in range(12):
        eve = listener(net, "eve", ip="192.0.2.7")
        for number in range(4):
            send(eve, Say(100 + 4 * life + number, "spam"))
        net.run(0.1)
        eve.leave()
    rate, burst = HOST_LIMIT
    assert burst <= len(lines(bo)) - SPEAKER_LIMIT[1] <= burst + rate * (net.now - started) < 48


def test_names_that_look_the_same_are_told_apart_in_the_lobby():
    net = network()
    names = ["ada", "A\u200bda", "#Cog-bot"]
    peers = [listener(net, name, role="browse") for name in names]
    for peer in peers:
        send(peer, Say(1, "hi\x1b[2J\nthere"))
        net.run(0.5)
    assert heard(peers[0]) == [f"{name}: hi?[2J there" for name in ("ada", "A\u200bda (2)", "?Cog-bot")]


def test_the_operator_reaches_chat_newcomers_and_players_who_have_no_chat():
    net = network()
    ada, bot, watcher = listener(net, "ada"), join(net), join(net, role="watch")
    now, chat = net.now + SERVER_CLOCK, net.server.chat
    line = chat.announce("closing at nine", now)
    assert [chat.deliver(line, each, now) for each in net.server.connections.values()] == [True, True, False]
    late = listener(net, "bo", role="browse")
    net.run(1)
    assert heard(ada) == heard(late) == [": closing at nine"]
    assert [of_type(peer.events, Told) for peer in (ada, watcher)] == [[], []]
    assert of_type(bot.events, Told) == [Told("Operator: closing at nine")]


def test_nothing_is_kept_of_a_room_or_a_listener_that_has_gone():
    net = network()
    for peer in (listener(net, "ada", room="den"), listener(net, "bo", role="browse")):
        net.run(1)
        peer.leave()
    net.run(70)
    gc.collect()
    assert not (net.server.chat._conversations or net.server.chat._lobby.listeners)


def test_text_is_one_plain_line():
    assert clean_text("  a\tb\r\n\u202ec\u2800\x07 ") == "a b c ?"
    assert len(clean_text("x" + "\u0301" * 300)) == 5
    longest = clean_text("\U0001f600" * MAX_TEXT)
    assert ChatLine("f" * 16, 2**32 - 1, "\U0001f600" * 33, longest, KEPT_SECONDS).encode().encode()
    for text, cause in (("x" * 201, "at most 200"), ("\u3164 \xad", "can be seen")):
        with pytest.raises(ValueError, match=cause):
            clean_text(text)
