"""Each game's snapshots, and all that a client then does with whatever decodes; and each game's actions."""

import json
import random
from functools import partial

from client_urwid.draw.game import GameRenderer
from client_urwid.screen.diff import TerminalOptions
from tests.fuzz.steps import Target, script, steps_of
from tests.fuzz.traffic import GAMES, OPTIONS, body_of, recording
from udpgame.app.content import GameContent
from udpgame.displays.entities.events import parse_untrusted
from udpgame.displays.entities.stream import Writer
from udpgame.games import Input, Moment, Player, Setup, Snapshot
from udpgame.games.registry import find_game
from udpgame.protocol.text import printable
from udpgame.protocol.wire import Kind

STATIC, PRIVATE, SHARED = range(3)
SPECTATOR, ASCII, PENDING = 4, 8, 16
"""Flags on a SHARED step, which completes a snapshot. Its top bits choose the player."""
KEYS = ("up", "left", "space", "enter", "b", "e", "f")


def assert_harmless(*texts):
    for text in texts:
        assert printable(text) == text, f"{text!r} could steer a terminal"


class Audience:
    """Every reader of one connection's views."""

    def __init__(self, game):
        self._game = game
        self._frontend = game.frontend()
        self._bot = game.bot(random.Random(1))
        self._entities = Writer(game)
        self._pending = ()

    def show(self, view, tick, flags):
        game, frontend, now = self._game, self._frontend, tick * self._game.period
        me = (flags >> 5) + (not flags & SPECTATOR)
        pending = self._pending if flags & PENDING else ()
        moment = Moment(view, tick, game.period, me, pending=pending, spectator=bool(flags & SPECTATOR))
        json.dumps([game.codec.to_json(view), dict(game.codec.scores(view, me))], allow_nan=False)
        frontend.observe(moment, now)
        renderer = GameRenderer(TerminalOptions(unicode=not flags & ASCII))
        scene = frontend.scene(moment, renderer.viewport(80, 24, frontend.has_panels), now)
        lines = (scene.headline, *scene.banner, *(line for panel in scene.panels for line in panel.lines))
        assert_harmless(*(span.text for line in lines for span in line))
        assert_harmless(*{row for entity in scene.entities for row in entity.art})
        renderer.render(GameContent("", scene, has_panels=frontend.has_panels), 80, 24)
        for line in self._entities.lines(moment, now).splitlines()[-3:]:
            parse_untrusted(line)
        if not moment.spectator:
            said = [frontend.press(key, moment, held=False) for key in KEYS]
            said += [frontend.release("up", moment), frontend.click(1, 1, moment), self._bot(moment)]
            self._pending = tuple(map(game.action_set.parse, filter(None, said)))


def run_snapshots(name, data):
    game = find_game(name)
    audience, parts, shown = Audience(game), {STATIC: b"", PRIVATE: b""}, 0
    for tick, (code, payload) in enumerate(steps_of(data)[:9], 1):
        if code % 4 < SHARED:
            parts[code % 4] = payload
            continue
        try:
            view = game.decode_untrusted(
                Snapshot(tick, payload, parts[PRIVATE], parts[STATIC], bool(code & SPECTATOR))
            )
        except ValueError:
            continue
        audience.show(view, tick, code)
        shown += 1
    return shown


def snapshot_seeds(name):
    for snapshots in (recording(name).played, recording(name).watched):
        for start in range(0, len(snapshots), len(snapshots) // 4 + 1):
            steps = [(STATIC, snapshots[start].static)]
            for snapshot in snapshots[start : start + 2]:
                flags = SPECTATOR if snapshot.spectator else PENDING
                steps += [(PRIVATE, snapshot.private), (SHARED | flags, snapshot.shared)]
            yield script(steps)


def run_actions(data):
    """Each step is tried as words and as bytes, and the rules must survive whatever is accepted."""
    game = find_game(GAMES[sum(data[:1]) % len(GAMES)])
    action_set, rules = game.action_set, game.rules(Setup("fuzz", game.period, OPTIONS.get(game.name, {})))
    rules.admit(Player(1, "one"))
    rules.admit(Player(2, "two"))
    accepted = tick = 0
    for ticks, payload in steps_of(data[1:])[:8]:
        if actions := action_set.decode_untrusted(payload):
            assert action_set.encode(actions) == payload
        else:
            try:
                actions = (action_set.parse(payload.decode(errors="replace")),)
            except ValueError as error:
                assert_harmless(str(error))
                continue
        assert all(action_set.parse(str(action)) == action for action in actions)
        accepted += 1
        for _ in range(1 + ticks % 8):
            commands = {1: actions if game.input is Input.EVERY else actions[-1:]}
            outcomes = list(rules.step(tick := tick + 1, commands))
            game.codec.encode(rules)
            if any(hasattr(outcome, "reason") for outcome in outcomes):
                return accepted
    return accepted


def action_seeds():
    for index, name in enumerate(GAMES):
        commands = [body_of(d)[4:] for d in recording(name).up if d[0] == Kind.COMMAND]
        yield bytes([index]) + script((7, command) for command in list(dict.fromkeys(commands))[:8])
        for usage in find_game(name).actions:
            words = " ".join([usage.split()[0], *["-1.5e2"] * usage.count(" ")])
            yield bytes([index]) + script([(7, words.encode())] * 2)


TARGETS = {
    **{name: Target(partial(run_snapshots, name), partial(snapshot_seeds, name)) for name in GAMES},
    "actions": Target(run_actions, action_seeds),
}
