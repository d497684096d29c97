import pytest

from udpgame.games.registry import parse_options
from udpgame.games.shooter.enemies import SCRIPTS
from udpgame.games.shooter.levels import Level, Spawn, load_levels
from udpgame.games.shooter.renderer import load_art
from udpgame.games.shooter.rules import LEVELS

GOOD = """version = 1
name = "Trial"
waves = [
    { at = 2, enemy = "weaver", row = 3, count = 2, every = 0.5, step = 4, drop = "power" },
    { at = 1, enemy = "dart", row = 0, from = "left" },
]
[boss]
kind = "warden"
health = 50
"""
SPAWNS = (
    Spawn(30, "dart", 1.5, 1, ""),
    Spawn(60, "weaver", 7.5, -1, ""),
    Spawn(75, "weaver", 15.5, -1, "power"),
)


@pytest.mark.parametrize(
    "text",
    [
        GOOD,
        "\ufeff" + GOOD.replace("\n", "\r\n\r\n"),
        GOOD.upper().replace("TRIAL", " Trial\u00a0"),
        GOOD.replace("\n", "\r"),
    ],
    ids=["clean", "windows", "capitals", "carriage returns"],
)
def test_a_level_is_read_by_the_option(tmp_path, text):
    path = tmp_path / "my level.toml"
    path.write_bytes(text.encode())
    levels = parse_options([f"shooter.levels={path}"])["shooter"]["levels"]
    assert levels == (Level("Trial", "planet", SPAWNS, "warden", 50),)


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("version = 1", "version = 3", "version: this udpgame reads version 1, not 3"),
        ('name = "Trial"', "", "name: missing"),
        ("Trial", "a\\u001bb", "name: expected text of 1 to 24 printable characters"),
        ("waves", "wave", "wave: unknown key; the keys here are: version, name, backdrop, waves, boss"),
        ("waves = [", "waves = [3,", "waves: expected a list of at most 500 tables"),
        ('"dart"', '"dragon"', "waves[2].enemy: 'dragon' is not one of: dart, weaver, zigzag, hunter, mine"),
        ('"dart"', '"warden"', "waves[2].enemy: 'warden' is not one of"),
        ("at = 2", "at = -1", "waves[1].at: expected a number from 0 to 1800, not -1"),
        ("at = 2", "at = inf", "waves[1].at: expected a number"),
        ("at = 2", 'at = "2"', "waves[1].at: expected a number"),
        ("row = 0", "row = 19", "waves[2].row: expected a whole number from 0 to 18, not 19"),
        ("count = 2", "count = 2.5", "waves[1].count: expected a whole number"),
        ("step = 4", "step = 16", "waves[1].step: puts the last enemy on row 19"),
        ("drop", "gift", "waves[1].gift: unknown key"),
        ('"warden"', '"dart"', "boss.kind: 'dart' is not one of: warden, leviathan"),
        ("health = 50", "health = 0", "boss.health: expected a whole number"),
        ("0.5", "0,5", "line 4"),
        ('"warden"', "warden", "(at line 8, column 8): 'kind = warden'"),
        ("health = 50", "health =\u00a050", "'health =\\xa050'"),
        ("health = 50\n", "health =", "at end of document"),
    ],
)
def test_a_fault_names_the_file_and_the_key(tmp_path, old, new, fault):
    (tmp_path / "1.toml").write_text(GOOD)
    (tmp_path / "2.toml").write_text(GOOD.replace(old, new))
    with pytest.raises(ValueError) as refusal:
        load_levels(tmp_path)
    assert str(refusal.value).startswith(f"{tmp_path / '2.toml'}: ")
    assert fault in str(refusal.value)


@pytest.mark.parametrize("pattern", ["{}.toml", "{}-cave.toml", "Level {} cave.TOML"])
def test_a_folder_is_played_in_numeric_order(tmp_path, pattern):
    for number in (10, 2, 1):
        (tmp_path / pattern.format(number)).write_text(GOOD.replace("Trial", str(number)))
    (tmp_path / "notes.txt").write_text("not a level")
    (tmp_path / "._1.toml").write_text("nor is this")
    assert [level.name for level in load_levels(tmp_path)] == ["1", "2", "10"]


def test_a_folder_without_levels_is_refused(tmp_path):
    with pytest.raises(ValueError, match=r"expected 1 to 16 \.toml files in it, not 0"):
        load_levels(tmp_path)
    with pytest.raises(ValueError, match=r"gone\.toml: cannot read it: No such file"):
        load_levels(tmp_path / "gone.toml")


def test_a_sprite_file_without_what_the_game_draws_is_refused(tmp_path):
    (tmp_path / "sprites.toml").write_text("version = 1")
    with pytest.raises(ValueError, match=r"sprites\.toml: shot\.art: missing"):
        load_art(tmp_path / "sprites.toml")


def test_both_shipped_levels_use_every_enemy_and_have_their_own_boss():
    assert [level.boss for level in LEVELS.default] == ["warden", "leviathan"]
    for level in LEVELS.default:
        assert {spawn.kind for spawn in level.spawns} == set(SCRIPTS)
