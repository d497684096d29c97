"""What the engine and the displays require of every installed game. Add `-k NAME` for one game."""

import json
import math
import random
import subprocess
import sys
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path

import pytest

from tests.games.checked_room import CheckedRoom, any_action, fingerprint, session, ticks
from udpgame.games import Input, Moment, Viewport
from udpgame.games.actions import MAX_RESTATED
from udpgame.games.registry import find_game, game_names
from udpgame.games.sprites import load_sprites

EXTREMES = (0.0, -0.0, 5e-324, 0.5, -1.0, 255.5, 65536.0, 2.0**63, sys.float_info.max, -sys.float_info.max)
KEYS = ("up", "down", "left", "right", "space", "enter", *"abcdefghijklmnopqrstuvwyz0123456789.,é")
SIZES = ((1, 1), (7, 3), (54, 20), (78, 20), (500, 200))


@pytest.fixture(params=game_names())
def game(request):
    return find_game(request.param)


@cache
def recorded_session(name):
    """Every tick's snapshots, by player; 0 is a spectator."""
    *_, room = session(find_game(name), 40)
    return room.history


def moments(game, every):
    """The moments of each connection in the recorded session: one tick in `every`, and its last tick."""
    history, by_player = recorded_session(game.name), {}
    for index, snapshots in enumerate(history):
        for me, snapshot in snapshots.items():
            if index % every == 0 or me not in history[min(index + 1, len(history) - 1)]:
                view = game.codec.decode(snapshot)
                moment = Moment(view, snapshot.tick, game.period, me, spectator=not me)
                by_player.setdefault(me, []).append(moment)
    return by_player


def test_it_describes_itself(game):
    assert game.name == game.name.lower().strip()
    assert 0 < len(game.summary) <= 100
    assert 0.005 <= game.period <= 60
    assert 0 <= game.solo_fillers <= 8
    names = [usage.split()[0] for usage in game.actions]
    assert len(set(names)) == len(names) <= 256
    assert [name.lower() for name in names] == names
    assert "quit" not in names
    for option in game.options:
        assert option.help
        for text in ("", "\0", "-1", "nan", "1e999", "9" * 5000, "0x0", "²"):
            try:
                option.parse(text)
            except ValueError as error:
                assert "\n" not in str(error)


def test_the_seed_and_the_commands_decide_everything(game):
    """The order of the commands must not matter, nor the process's string hashes and global generator."""
    script = f"""
from tests.games.checked_room import fingerprint
from udpgame.games.registry import find_game
print(fingerprint(find_game({game.name!r}), order=-1))"""
    root = Path(__file__).parents[2]
    assert int(subprocess.check_output([sys.executable, "-c", script], cwd=root)) == fingerprint(game)


def test_a_view_is_a_function_of_its_bytes_and_has_json(game):
    for snapshots in recorded_session(game.name)[::17]:
        for snapshot in snapshots.values():
            view = game.codec.decode(snapshot)
            assert view == game.codec.decode(snapshot)
            keys = json.loads(json.dumps(game.codec.to_json(view), allow_nan=False)).keys()
            assert not keys & {"event", "tick", "ack", "names"}


def test_its_bot_plays_as_a_client_that_sees_its_true_score(game):
    for room in session(game, 20):
        for player in room.humans:
            shown = game.codec.scores(room.view(player), player)
            assert shown.get(player, 0) == room.rules.score(player)
            assert all(0 < id <= room.last_id for id in shown)
    assert room.bot_actions


def test_any_command_bytes_are_dropped_or_are_actions_that_run(game):
    room, rng, actions = CheckedRoom(game, "bytes"), random.Random(2), game.action_set
    accepted = 0
    for _ in range(200):
        if not room.humans:
            room.admit()
        payload = bytearray(actions.encode([any_action(game, rng, EXTREMES)]) * rng.choice([1, 1, 64, 65]))
        for _ in range(rng.randrange(3)):
            payload[rng.randrange(len(payload))] = rng.choice([0, 1, 0x7F, 0xF0, 0xFF])
        command = actions.decode_untrusted(bytes(payload[: rng.choice([None, None, -1])]))
        assert len(command) <= MAX_RESTATED
        assert all(actions.parse(str(action)) == action for action in command)
        command = command if game.input is Input.EVERY else command[-1:]
        room.step({player: command for player in room.humans if command})
        accepted += bool(command)
    assert 0 < accepted < 200


@pytest.mark.parametrize(("period", "named"), [(None, False), (None, True), (0.005, False), (60, True)])
def test_players_join_leave_and_send_extreme_actions_in_any_phase(game, period, named):
    """Most of the checks are made by CheckedRoom, on every call."""
    room, rng = CheckedRoom(game, f"churn {named}", period=period, named=named, fillers=2), random.Random(3)
    length = 12 if period == 60 else 150 if period else ticks(game, 25)
    for _ in range(length):
        draw = rng.random() * length / 12
        if draw < 1 or not room.humans:
            room.admit()
        elif draw < 1.6:
            room.leave(rng.choice(sorted(room.humans)))
        elif draw < 1.7:
            room.empty()
        if room.humans:
            room.step(room.random_commands(rng, EXTREMES))
            json.dumps(game.codec.to_json(room.view(min(room.history[-1]))), allow_nan=False)
    room.empty()
    assert room.admit()


def test_a_crowd_is_admitted_or_refused_and_bots_keep_nobody_out(game):
    room = CheckedRoom(game, "crowd", fillers=8)
    assert room.admit()
    room.step({})
    admitted = [room.admit() for _ in range(70)]
    assert admitted[0]
    for _ in range(3):
        room.step({})
    assert all(room.view(player) is not None for player in room.humans)


def test_malformed_snapshots_raise_only_value_error_and_the_rest_can_be_shown(game):
    rng, history = random.Random(4), recorded_session(game.name)
    for _ in range(400):
        me, snapshot = rng.choice(list(rng.choice(history).items()))
        part = rng.choice([part for part in ("shared", "private", "static") if getattr(snapshot, part)])
        data = bytearray(getattr(snapshot, part))
        for _ in range(rng.randrange(4)):
            at = rng.randrange(min(len(data), rng.choice([16, len(data)])))
            data[at] = rng.choice([0, 0xFF, rng.randrange(256)])
        data = rng.choice([data, data, data, data[: rng.randrange(len(data))], data + rng.randbytes(9)])
        try:
            view = game.decode_untrusted(snapshot._replace(**{part: bytes(data)}))
        except ValueError:
            continue
        json.dumps([game.codec.to_json(view), dict(game.codec.scores(view, me))], allow_nan=False)
        moment, frontend = Moment(view, snapshot.tick, game.period, me, spectator=not me), game.frontend()
        frontend.observe(moment, 0.0)
        frontend.scene(moment, Viewport(), 0.0)
        if (
            game.predict
            and me
            and (predicted := game.predict([moment], [[any_action(game, rng, EXTREMES)]] * 3))
        ):
            frontend.scene(replace(moment, view=predicted), Viewport(), 0.0)


def test_the_scene_at_any_size_and_with_snapshots_lost(game):
    sprites = {"", *(load_sprites(game.sprites) if game.sprites else ())}
    looks = [{"unicode": False}, {}, {"pixels": True}, {"classic": True, "unicode": False}]
    viewports = [Viewport(*size, **look) for size, look in product(SIZES, looks)]
    drawn = 0
    for seen in moments(game, every=23).values():
        frontend, bot = game.frontend(), game.bot(random.Random(6))
        for moment in seen:
            now = 1000.25 + moment.tick * game.period
            before = repr(moment.view)
            frontend.observe(moment, now)
            if not moment.spectator:
                bot(moment)
            # A spectator follows somebody, who may have gone.
            for me in (0, 1, moment.tick % 5) if moment.spectator else (moment.me,):
                viewport = viewports[(drawn := drawn + 1) % len(viewports)]
                assert_drawable(frontend.scene(replace(moment, me=me), viewport, now), viewport, sprites, now)
            assert repr(moment.view) == before, "a view is shared, so nothing may change it"
    assert drawn >= len(viewports)


def test_a_prediction_is_pure_changes_no_score_and_can_be_drawn(game):
    if not game.predict:
        pytest.skip("this game does not predict")
    rng, predicted = random.Random(7), 0
    sprites = {"", *(load_sprites(game.sprites) if game.sprites else ())}
    for me, seen in moments(game, every=13).items():
        for end in range(1, len(seen) + 1 if me else 0):
            history = seen[max(end - 3, 0) : end]
            commands = [
                [any_action(game, rng, EXTREMES)] * rng.randrange(2) for _ in range(rng.randrange(12))
            ]
            before = repr((history, commands))
            view = game.predict(history, commands)
            assert view == game.predict(history, commands)
            assert repr((history, commands)) == before
            if view is not None:
                assert game.codec.scores(view, me) == game.codec.scores(history[-1].view, me)
                scene = game.frontend().scene(replace(history[-1], view=view), Viewport(), 0)
                assert_drawable(scene, Viewport(), sprites, 0)
                predicted += 1
    assert predicted


def assert_drawable(scene, viewport, sprites, now):
    ids = [entity.id for entity in scene.entities]
    assert len(set(ids)) == len(ids)
    assert min(scene.width, scene.height, *scene.scale) > 0
    assert scene.expires is None or scene.expires > now
    numbers = [number for entity in scene.entities for number in (entity.x, entity.y, entity.width)]
    assert all(map(math.isfinite, [*numbers, *(scene.focus or ())]))
    assert {entity.sprite for entity in scene.entities} <= sprites
    assert all(isinstance(entity.art, tuple) for entity in scene.entities)
    lines = [scene.headline, *scene.banner, *(line for panel in scene.panels for line in panel.lines)]
    texts = [*(span.text for line in lines for span in line), *(panel.title for panel in scene.panels)]
    text = "".join([*texts, *(row for entity in scene.entities for row in entity.art)])
    assert not any(letter < " " for letter in text)
    assert viewport.unicode or text.isascii(), {letter for letter in text if not letter.isascii()}


def test_every_key_and_click_is_an_action_or_nothing(game):
    rng, taken = random.Random(5), set()
    assert not game.frontend().keys.keys() & {"x", "?", "tab"}
    for seen in moments(game, every=29).values():
        frontend = game.frontend()
        for moment in (moment for moment in seen if not moment.spectator):
            frontend.observe(moment, now := moment.tick * game.period)
            said = [frontend.click(x, y, moment) for x, y in ((0, 0), (3.5, 2), (-1e6, 1e6))]
            for key in rng.sample(KEYS, len(KEYS)):
                said.append(frontend.press(key, moment, held := rng.random() < 0.5))
                said.append(frontend.release(key, moment) if held else None)
            pending = tuple(game.action_set.parse(words) for words in said if words)
            frontend.scene(replace(moment, pending=pending), Viewport(), now)
            taken.update(pending)
    assert taken
    assert game.frontend().help
