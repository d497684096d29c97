import random
import subprocess
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netsim.lab.network import Network
from netsim.link.grammar import parse_two_way
from tests.client_urwid.pty_client import COMMAND
from tests.displays.recording import record
from tests.real_server import MAX_WAIT, real_server
from tests.virtual import join
from udpgame.displays.entities import Create, Dead, Differ, Move, apply, parse_untrusted
from udpgame.displays.entities.stream import VIEWPORT, Writer, replay
from udpgame.games import Entity, Moment, Scene, Style
from udpgame.games.registry import find_game, game_names
from udpgame.games.sprites import ASSETS, load_sprites
from udpgame.server.settings import Settings
from udpgame.storage.replay import Replay

GRID = find_game("grid")
TANK = Entity(7, 3, 4, ("^",), sprite="player")
IDS = st.integers(0, 2**63)
NUMBERS = st.floats(allow_nan=False, allow_infinity=False)
WORDS = st.text("abc/._%-", min_size=1)


def read(text, entities):
    """Apply lines as a strict display would: only what it has been told of can move or die."""
    for event in map(parse_untrusted, text.splitlines()):
        assert isinstance(event, Create) or event.id in entities
        apply(event, entities)


def assert_shows(entities, scene):
    assert sorted(entities) == sorted(entity.id for entity in scene.entities)
    for entity in scene.entities:
        shown = entities[entity.id]
        assert (shown.object_type, shown.rotation) == (entity.sprite or "text", entity.rotation)
        numbers = shown.x, shown.y, shown.scale_x, shown.scale_y
        wanted = entity.x, entity.y, entity.width, entity.height
        assert all(abs(a - b) < 0.00051 for a, b in zip(numbers, wanted, strict=True)), (shown, entity)


def lines_for(*scenes, game=GRID):
    differ = Differ(game)
    return [[str(event) for event in differ.events(Scene(16, 16, entities))] for entities in scenes]


def test_an_entity_is_created_moved_updated_and_removed():
    moved = TANK._replace(x=3.5)
    assert lines_for((TANK,), (TANK,), (moved,), (moved._replace(rotation=90),), ()) == [
        ["ecreate 7 3.0 4.0 grid/player.png 0 1.0 1.0 grid/sprites.toml player"],
        [],
        ["emove 7 3.5 4.0"],
        ["ecreate 7 3.5 4.0 grid/player.png 90 1.0 1.0 grid/sprites.toml player"],
        ["dead 7"],
    ]


def test_what_lines_cannot_carry_makes_no_line():
    assert lines_for((TANK,), (TANK._replace(art=("v",), style=Style("red")),))[1] == []


def test_an_entity_without_a_sprite_names_files_that_exist():
    [[line]] = lines_for((TANK,), game=replace(GRID, sprites=None))
    event = parse_untrusted(line)
    assert load_sprites(ASSETS / event.config_path)[event.object_type].image == ASSETS / event.path


def test_a_game_in_a_folder_with_spaces_still_has_one_word_a_path(tmp_path):
    (folder := tmp_path / "my game").mkdir()
    (folder / "a.png").write_bytes((ASSETS / "grid" / "player.png").read_bytes())
    (folder / "sprites.toml").write_text('version = 1\n[player]\nimage = "a.png"\n')
    [[line]] = lines_for((TANK,), game=replace(GRID, sprites=folder / "sprites.toml"))
    assert parse_untrusted(line).path.endswith("/my%20game/a.png")


def test_a_broken_sprite_file_is_named(tmp_path):
    (tmp_path / "sprites.toml").write_text("version = 1\n[player]\nframes = 2\n")
    with pytest.raises(match=r"sprites\.toml: player\.image"):
        Writer(replace(GRID, sprites=tmp_path / "sprites.toml"))


@given(
    st.builds(Create, IDS, NUMBERS, NUMBERS, WORDS, st.integers(-720, 720), NUMBERS, NUMBERS, WORDS, WORDS)
    | st.builds(Create, IDS, NUMBERS, NUMBERS, WORDS)
    | st.builds(Move, IDS, NUMBERS, NUMBERS)
    | st.builds(Dead, IDS)
)
def test_every_event_survives_its_line(event):
    assert parse_untrusted(str(event)) == event


@pytest.mark.parametrize("line", ["emove 1 2 -3.5", "\ufeffEMOVE  1\t2.0 -3.50\r\n", " emove +1 2e0 -35e-1 "])
def test_a_line_may_be_typed_loosely(line):
    assert parse_untrusted(line) == Move(1, 2, -3.5)


def test_blank_lines_are_nothing_and_missing_fields_take_their_defaults():
    assert parse_untrusted(" \r\n") is None
    assert parse_untrusted("ecreate 1 2 3 a.png") == Create(1, 2, 3, "a.png", 0, 1, 1)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("jump 1", "unknown event 'jump'; the events are: ecreate, emove, dead"),
        ("emove 1 2", "write: emove ID X Y"),
        ("dead 1 2", "write: dead ID"),
        ("dead 1.5", "ID is '1.5'; expected a whole number"),
        ("emove 1 nan 2", "X is 'nan'"),
        ("emove 1 2 1e999", "Y is '1e999'"),
        ("emove 1 2,5 3", "expected a number, such as 1.5"),
        ("ecreate 1 2 3 a.png 90.5", "ROTATION is '90.5'"),
        pytest.param("dead " + "1" * 5000, "at most 4096", id="long"),
    ],
)
def test_a_bad_line_names_its_fault(line, message):
    with pytest.raises(ValueError, match=message):
        parse_untrusted(line)


@given(st.sampled_from(["ecreate", "emove", "dead", ""]), st.text() | st.text("0123456789 .e-+_"))
def test_any_text_is_an_event_or_a_safe_message(verb, rest):
    try:
        event = parse_untrusted(f"{verb} {rest}")
    except ValueError as error:
        assert str(error).isprintable()
    else:
        assert event is None or parse_untrusted(str(event)) == event


@pytest.mark.parametrize("name", game_names())
@settings(max_examples=5)
@given(seed=st.integers(0, 999), loss=st.integers(10, 50), jitter=st.integers(150, 300))
def test_under_loss_and_reordering_the_stream_always_shows_the_newest_scene(name, seed, loss, jitter):
    game, link = find_game(name), f"delay {jitter}ms {jitter}ms loss {loss}% duplicate 10%"
    net = Network(Settings(game=name, bots=3), parse_two_way(link), seed)
    peer = join(net)
    writer, frontend, bot = Writer(game), game.frontend(), game.bot(random.Random(seed))
    entities, ticks, lines = {}, [], []

    def show(event):
        if isinstance(event, Moment):
            read(text := writer.lines(event, net.now), entities)
            frontend.observe(event, net.now)
            assert_shows(entities, frontend.scene(event, VIEWPORT, net.now))
            ticks.append(event.tick)
            lines.extend(text.splitlines())
            if action := bot(event):
                peer.act(action)

    show(peer.client.moment)
    peer.on_event = show
    net.run(40, until=lambda: len(lines) > 1000 or (lines and len(ticks) > 100))

    assert lines and ticks == sorted(set(ticks)) and ticks[-1] == peer.client.moment.tick
    for event in entities.values():
        assert load_sprites(ASSETS / event.config_path)[event.object_type].image == ASSETS / event.path


def test_the_command_prints_events_and_takes_actions():
    with real_server(size=8) as server:
        command = [*COMMAND, server.host, str(server.port), "--display", "entities", "--lockstep"]
        run = subprocess.run(
            command, input="left\nspace\nright\nclose\n", capture_output=True, text=True, timeout=MAX_WAIT
        )
    assert (run.returncode, run.stderr) == (0, "")
    read(run.stdout, entities := {})
    assert (entities[1].object_type, entities[1].rotation) == ("player", 90)
    assert " grid/shot.png 270 " in run.stdout


def test_tells_and_the_cause_of_the_end_go_to_standard_error():
    with real_server("--game", "maze") as server:
        command = [*COMMAND, server.host, str(server.port), "--display", "entities", "--name", "ada"]
        run = subprocess.run(command, input="found\n", capture_output=True, text=True, timeout=MAX_WAIT)
    welcome, cause = run.stderr.splitlines()
    assert welcome.startswith("Welcome, ada.") and cause.startswith('said "found" with no other client')
    read(run.stdout, {})


def test_a_replay_streams_to_its_last_scene(tmp_path, capfd):
    with Replay(record(tmp_path, "shooter", 6, bots=2)) as file:
        replay(file.game, file.moments())
        [last] = file.moments(start=file.last_tick)
    read(capfd.readouterr().out, entities := {})
    assert_shows(entities, file.game.frontend().scene(last, VIEWPORT, 0))
