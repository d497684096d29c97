import asyncio
from functools import partial

import pytest

from tests.app.fake_display import FakeDisplay, words
from tests.real_server import MAX_WAIT, real_server
from udpgame import connect
from udpgame.app.flow import App
from udpgame.app.joining import JoinOptions
from udpgame.app.keyboard import Keyboard
from udpgame.app.transcript import STALE_SECONDS, Transcript
from udpgame.cli.main import main
from udpgame.client.connection import Connection
from udpgame.protocol.chat import ChatLine


def start(server, name, lobby=False, **options):
    display = FakeDisplay(reports_releases=True)
    app = App(display, partial(connect, *server.address), JoinOptions(name, **options))
    return display, asyncio.create_task(app.browse() if lobby else app.play())


def write(display, *keys):
    """As a keyboard does it: each key goes down, types its character, and comes up."""
    keyboard = Keyboard(display)
    for key in keys:
        keyboard.press(1, "space" if key == " " else key)
        if len(key) == 1:
            keyboard.type(key, 1)
        keyboard.release(1)


def shown(content):
    return [words(line) for line in getattr(content, "hud", content).chat.lines]


def test_players_chat_and_mute_and_no_typed_key_reaches_the_game(monkeypatch):
    actions = []
    monkeypatch.setattr(Connection, "send", lambda connection, action: actions.append(action))

    async def evening(server):
        (ada, playing), (bo, watching) = start(server, "ada"), start(server, "bo", role="watch")
        await ada.until("('tab', 'chat')"), await bo.until("('t', 'chat')"), await ada.until("Score")
        write(ada, "tab", *"jinx? ok", "enter", "l")
        assert actions == ["right"]
        assert shown(await bo.until("jinx? ok")) == ["<ada> jinx? ok"]
        write(bo, "t", *"spam", "enter")
        await ada.until("spam")
        write(ada, "tab", *"/mute BO", "enter")
        write(bo, *"more", "enter")
        await bo.until("text=' more'")
        assert await asyncio.to_thread(main, ["say", str(server.port), "last", "round"]) == 0
        assert shown(await ada.until("last round")) == [
            "<ada> jinx? ok",
            "You have muted bo. To undo it: /unmute bo.",
            "Operator: last round",
        ]
        write(ada, "tab", *"/unmute", "enter")
        assert "<bo> more" in shown(await ada.until("hear bo again"))
        assert await asyncio.to_thread(main, ["kick", str(server.port), "bo"]) == 0
        assert (await watching).lines == ("The operator has removed you from the server.",)
        write(ada, "x")
        await playing

    with real_server() as server:
        asyncio.run(evening(server))


def test_the_lobby_has_its_own_chat_which_is_still_there_after_a_game():
    async def visit(server):
        ada, app = start(server, "ada", lobby=True)
        await ada.until("('t', 'chat')"), await ada.until("Rooms (1)")
        write(ada, "t")
        ada.page.fill(0, "anyone?")
        write(ada, "enter", *"/who", "enter", "ctrl u", "enter")
        await ada.until("<ada>")
        write(ada, "enter")
        assert (await ada.until("Score")).hud.chat is None
        write(ada, "x")
        assert shown(await ada.until("Final score")) == [
            "The commands are /mute NAME and /unmute NAME.",
            "<ada> anyone?",
        ]
        write(ada, "x")
        await app

    with real_server() as server:
        asyncio.run(visit(server))


def test_an_own_line_shows_once_whatever_becomes_of_it():
    transcript = Transcript()
    sent, refused, _ = (transcript.write(text, 0) for text in ("a", "b", "c"))
    for line in [ChatLine("me", sent.number, "ada", "a")] * 2 + [
        ChatLine("me", refused.number, refusal="no")
    ]:
        transcript.add(line, "me", 1)
    shown = ["<ada> a", "Not sent, because no: b.", "(sending) c"]
    assert [words(entry.shown) for entry in transcript.entries((), 1)] == shown
    transcript.drop_stale(STALE_SECONDS + 1)
    assert words(transcript.entries((), 1)[-1].shown) == "This may not have been sent: c."


@pytest.mark.parametrize("keys", [[], ["enter"]], ids=["from the lobby", "from a game"])
def test_a_kick_ends_the_whole_visit(keys):
    async def visit(server):
        eve, app = start(server, "eve", lobby=True)
        await eve.until("Rooms (1)")
        write(eve, *keys)
        await eve.until("Score 0" if keys else "Rooms (1)")
        kick = ["kick", str(server.port), "eve", "--room", "main" if keys else "-"]
        assert await asyncio.to_thread(main, kick) == 0
        return await asyncio.wait_for(app, MAX_WAIT)

    with real_server() as server:
        assert "operator has removed you" in repr(asyncio.run(visit(server)))
