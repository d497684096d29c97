"""Datagrams at the client, from a server that is broken in every way, at each stage of a connection."""

import json

from client_urwid.draw.menus import menu_widget
from tests.fuzz.games import assert_harmless
from tests.fuzz.server import Forger
from tests.fuzz.steps import Target, script, steps_of
from tests.fuzz.traffic import GAMES, abridged, recording
from udpgame.app.content import Menu, MenuSection
from udpgame.app.ending import game_over_line
from udpgame.app.lobby import game_item, room_item, score_panels
from udpgame.app.standings import tally_lines
from udpgame.app.summary import ExitSummary
from udpgame.client.core import Client
from udpgame.client.events import Answer, ConnectError, Told
from udpgame.games import Action, Moment, Panel
from udpgame.protocol import handshake
from udpgame.protocol.handshake import Keys, Request, tagged
from udpgame.protocol.messages import Goodbye, Welcome
from udpgame.protocol.trace import describe
from udpgame.protocol.wire import MAX_DATAGRAM, TAG_SIZE, Kind

RAW, CHECKED, CHALLENGE, SIGNED, WAIT, ACT, ASK, LEAVE = range(8)
SALT = bytes(12)


class Visit:
    def __init__(self):
        self.now = 100.0
        self.client = Client(Request(), self.now)
        self.client.advance(self.now)
        self._nonce = handshake.HELLO.unpack_from(self.client.outbox[0])[-1]
        self._forger = Forger(7, Keys.derive(b"", self._nonce, SALT).server)
        self.tick = 0

    def take(self, code, payload):
        client = self.client if self.client.welcomed else None
        if code == RAW:
            self._send(payload)
        elif code == CHECKED:
            self._send(tagged(payload[:1] + self._nonce + payload[1:]))
        elif code == CHALLENGE:
            self._send(handshake.Challenge(self._nonce, SALT, bytes(16)).encode())
        elif code == SIGNED:
            self._send(self._forger.sign(payload))
        elif code == WAIT:
            self._wait(sum(payload[:1]) ** 2 / 3000)
        elif client and code == ACT and client.commands:
            client.act(Action(client.game.actions[-1].split()[0], self._arguments(client)), self.now)
        elif client and code == ASK:
            client.ask("rooms", "", self.now)
        elif client and code == LEAVE:
            client.leave(self.now)
        self._check()

    @staticmethod
    def _arguments(client):
        return (1.0,) * client.game.actions[-1].count(" ")

    def _send(self, datagram):
        describe(datagram)
        self.client.receive(datagram, self.now)

    def _wait(self, seconds):
        end = self.now + seconds
        while self.client.deadline <= end:
            self.now = max(self.now + seconds / 20, self.client.deadline)
            self.client.advance(self.now)
            assert self.client.deadline > self.now, "the client would spin"
        self.now = max(self.now, end)

    def _check(self):
        assert all(len(datagram) <= MAX_DATAGRAM for datagram in self.client.outbox)
        if self.client.welcomed:
            self.client.link(self.now)
        if self.client.views and not isinstance(self.client.views.codec_error, ValueError | None):
            raise self.client.views.codec_error
        for event in self.client.events:
            self._show(event)
        self.client.outbox.clear()
        self.client.events.clear()

    def _show(self, event):
        """What the displays do with each event. Views have a target of their own."""
        match event:
            case Moment():
                assert event.tick > self.tick, "the client went back in time"
                self.tick = event.tick
                assert_harmless(*event.names.values())
            case Welcome():
                json.dumps(event.info, allow_nan=False)
                assert 0 <= event.id < 1 << 32
                assert_harmless(event.game, event.room)
            case Goodbye():
                json.dumps(event.score, allow_nan=False)
                assert_harmless(*ExitSummary.after(event, played=True).lines, event.detail)
                game_over_line(event, played=True)
                self._show_rows(event.tally)
            case Answer():
                self._show_rows(event.rows)
            case Told():
                assert_harmless(event.text)
            case ConnectError():
                assert_harmless(str(event))

    @staticmethod
    def _show_rows(rows):
        json.dumps(rows, allow_nan=False)
        assert_harmless(*(str(value) for row in rows for value in row.values()))
        sections = [MenuSection("", [item(row, 0) for row in rows]) for item in (game_item, room_item)]
        panels = [*score_panels("", rows, rows), Panel("", tuple(tally_lines(rows)))]
        menu_widget(Menu("", (), sections, 0, panels, None, (), ()), (80, 24), True, print).render((80, 24))


def run(data):
    visit = Visit()
    for code, payload in steps_of(data):
        visit.take(code % 8, payload)
    return visit.tick


def seeds():
    for name in GAMES:
        challenge, *signed = abridged(recording(name).down, each=4)
        welcome, *rest = ((SIGNED, Forger.payload_of(datagram)) for datagram in signed)
        opening = [(RAW, challenge), (CHALLENGE, b""), welcome, *[(ASK, b"")] * 3, (ACT, b"")]
        yield script([*opening, *rest[:-1], (WAIT, b"\x20"), (LEAVE, b""), rest[-1]])
    for answer in (handshake.Mismatch(b"").encode(), handshake.Refused(bytes(16), "limit", "full").encode()):
        yield script([(WAIT, b"\x30"), (CHECKED, answer[:1] + answer[17:-TAG_SIZE])])
    path_challenge = bytes([Kind.PATH_CHALLENGE, 1]) + bytes(9)
    yield script([*opening, (SIGNED, path_challenge), (WAIT, b"\xff")])


TARGETS = {"client": Target(run, seeds)}
