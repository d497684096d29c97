import contextlib
import json
import unicodedata
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.games.crash.room import Room
from udpgame.games import Action, Snapshot, Viewport
from udpgame.games.crash import GAME
from udpgame.games.crash.geometry import Box


def columns(text):
    return sum(2 if unicodedata.east_asian_width(character) == "W" else 1 for character in text)


def words(lines):
    return "\n".join("".join(span.text for span in line) for line in lines)


def everything_in(scene):
    lines = (scene.headline, *scene.banner, *(line for panel in scene.panels for line in panel.lines))
    return words(lines) + "".join(row for entity in scene.entities for row in entity.art)


@pytest.fixture(scope="module")
def moments():
    room = Room("ann", bots_drive=True, wait=1)
    room.give_bot(1)
    seen = []
    while not seen or seen[-1].view.phase != "over":
        room.run(0.3)
        seen.append(room.moment(1))
    return seen


def scenes(moments, viewport, keys=""):
    frontend = GAME.frontend()
    for key in keys:
        assert frontend.press(key, moments[0], False) is None
    for moment in moments:
        frontend.observe(moment, moment.tick * moment.period)
        yield frontend.scene(moment, viewport, moment.tick * moment.period)


@pytest.mark.parametrize("viewport", [Viewport(unicode=False), Viewport(classic=True)])
def test_plain_ascii_always_works(moments, viewport):
    assert all(everything_in(scene).isascii() for scene in scenes(moments, viewport, "e"))


@pytest.mark.parametrize(("keys", "emoji"), [("", False), ("e", True), ("ee", False)])
def test_every_theme_fits_80x24_and_draws_cars_on_their_boxes(moments, keys, emoji):
    text = ""
    for moment, scene in zip(moments, scenes(moments, Viewport(), keys), strict=True):
        text += everything_in(scene)
        assert (scene.width * scene.scale[0], scene.height * scene.scale[1]) == (54, 20)
        assert sum(len(panel.lines) + 2 for panel in scene.panels) <= 22
        assert all(columns(row) <= 22 for panel in scene.panels for row in words(panel.lines).split("\n"))
        entities = {entity.id: entity for entity in scene.entities}
        assert len(entities) == len(scene.entities)
        for car in moment.view.cars:
            _, x, y, art, *_ = entities[car.id]
            (width,) = {columns(row) for row in art}
            assert Box((x + 0.5) * 2 - width / 2, y + 0.5 - len(art) / 2, width, len(art)) == car.box
    assert ("💣" in text) == emoji
    assert not {"\u200d", "\ufe0f"} & set(text)


def test_each_car_has_its_own_colour_and_the_winner_is_named(moments):
    *_, last = all_scenes = list(scenes(moments, Viewport()))
    countdown = next(scene for scene in all_scenes if "YOU" in everything_in(scene))
    assert len({entity.style.color for entity in countdown.entities if entity.sprite == "car"}) == 5
    assert words(last.banner) == f"{moments[-1].name(moments[-1].view.winner)} wins!\nEnter: play again"


def test_a_crash_is_repeated_in_snapshots_and_is_shown_once_even_if_most_are_lost():
    room = Room("ann", wait=0)
    while not room.view.events:
        room.step()
    carrying = []
    while any(event.number == 1 for event in room.view.events):
        carrying.append(room.moment(1))
        room.step()
    assert len(carrying) == room.rules.setup.linger_ticks
    for received in (carrying, carrying[-1:]):
        *_, scene = scenes(received, Viewport())
        assert [entity.art for entity in scene.entities].count(("-12",)) == 5


def test_an_unconfirmed_turn_shows_at_once():
    room = Room("ann", wait=0)
    room.run_until("driving")
    (scene,) = scenes([room.moment(1, pending=(Action("down"),))], Viewport(unicode=False))
    assert scene.entities[-1].art == ("v",)


def test_json_has_the_whole_view(moments):
    moment = next(moment for moment in moments if moment.view.bombs and moment.view.events)
    data = json.loads(json.dumps(GAME.codec.to_json(moment.view)))
    car, bomb = moment.view.cars[0], moment.view.bombs[0]
    assert data["cars"][0].items() >= {"id": 1, "x": car.box.x, "y": car.box.y, "health": car.health}.items()
    assert (data["phase"], data["bombs"][0]) == ("driving", [bomb.x, bomb.y])
    assert (data["width"], data["height"]) == (54, 20)


@given(st.integers(0, 90), st.binary(max_size=3), st.integers(0, 3))
def test_damaged_snapshots_are_refused_or_drawable(at, junk, cut):
    room = Room("ann", wait=0)
    room.run(0.1)
    data = room.snapshot().shared
    view = None
    with contextlib.suppress(ValueError):
        view = GAME.decode_untrusted(Snapshot(9, data[:at] + junk + data[at + cut :]))
    if view:
        assert next(scenes([replace(room.moment(1), view=view)], Viewport(), "e")).width > 0
