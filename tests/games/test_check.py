"""`udpgame check` finds a bug planted in each part of the tutorial's game, and explains it."""

import os
import re
import sys
import traceback
from importlib.util import module_from_spec, spec_from_file_location

import pytest

from tests.games.tutorial import install, with_bug
from udpgame.check import CHECKS, determinism, recording
from udpgame.cli import check as command
from udpgame.cli.main import main

BY_NAME = {f"{check.part}.{check.run.__name__}": check for check in CHECKS}
KEYS, STEP = "keys = games.ARROW_KEYS", "        self.move_snakes()\n        outcomes"

LEARNING = "bot=make_bot, learning=games.Learning(actions=(None,), is_playing=bool, observe=lambda m: %s),"
WINNER = "bot=make_bot, rounds=games.Rounds(setattr(SnakeRules, 'round_winner', lambda self: 99) or 2, 9),"
BUGS = [
    ("game.well_formed", "codec=SnakeCodec()", "codec=SnakeCodec", "must be an instance"),
    ("game.well_formed", "games.whole(1, 50)", "lambda text: 1 / len(text)", "option apples was set to ''"),
    ("game.fits_the_menus", 'help = (("ijkl/arrows", "steer"),)', "", "no `help`"),
    (
        "rules.players_come_and_go",
        "        return outcomes\n\n    def steer",
        "\n    def steer",
        "must return a list",
    ),
    ("rules.players_come_and_go", "Result(player, self.score(player))", "Result(99, 0)", "not in the room"),
    ("rules.players_come_and_go", "len(self.snakes) == 12", "player.id > 2", "nobody is in refused"),
    (
        "rules.players_come_and_go",
        'return b"".join(CELL.pack(owner, *cell)',
        'return "".join("a"',
        "to bytes",
    ),
    (
        "rules.any_command",
        "for action in actions:",
        "for action in actions[: 9 // (64 - len(actions))]:",
        "Zero",
    ),
    (
        "rules.with_bots",
        "self.random = setup.generator()",
        "self.random = setup.generator(1 // (setup.period < 60))",
        "as the rules were made",
    ),
    ("rules.crowd", "len(self.snakes) == 12", "len(self.snakes) == 12 and self.waiting", "'waiting'"),
    ("codec.views", "        return view\n", '        return {"apples": set()}\n', "is not JSON"),
    ("codec.views", "snakes.pop(0, [])", "snakes.pop(-1)", "KeyError: -1"),
    ("codec.true_scores", "{player: len(snake) - FIRST_LENGTH", "{player: len(snake)", "Rules.score gave 0"),
    (
        "codec.damaged",
        "        snakes = {}\n",
        "        snakes = {}\n        assert len(snapshot.shared) % 6 == 0\n",
        "damaged",
    ),
    ("bot.plays_fairly", "min(STEPS, key=cost)", '"jump"', "unknown action 'jump'"),
    ("bot.plays_fairly", "min(STEPS, key=cost)", "apples.clear()", "changed the view"),
    ("bot.acts", "min(STEPS, key=cost)", "None", "never returned an action"),
    ("scene.any_viewport", '["snakes"].get(moment.me)\n', '["snakes"][moment.me]\n', "KeyError"),
    ("scene.any_viewport", "(art,), style", "art, style", "art is a tuple of rows"),
    ("scene.any_viewport", "x * 256 + y", "1", "an id of its own"),
    ("scene.any_viewport", 'Style("red")', 'Style("orange")', "with a colour of"),
    (
        "scene.any_viewport",
        "lines.append((Span(text, self.style(moment, player)),))",
        "lines.append(text)",
        "of Spans",
    ),
    ("scene.ascii_on_request", '("##", "@@")', '("##", "██")', "but the scene has █"),
    ("keys.names", KEYS, 'keys = {" ": "up"}', "no key is called ' '; write 'space'"),
    (
        "keys.names",
        KEYS,
        'keys = {"W": "up", "f1": "up", "x": "up"}',
        "write 'w'.*'f1'; use one.*client uses it",
    ),
    ("keys.names", KEYS, 'def press(self, key, moment, held): return "up" * (key == " ")', "write 'space'"),
    ("keys.give_actions", KEYS, 'keys = {"w": "upp"}', "unknown action 'upp'"),
    ("keys.give_actions", KEYS, "", "no key or click"),
    (
        "prediction.pure",
        "rules.apples = set(",
        "moment.view['apples'].append((0, 0))\n    rules.apples = set(",
        "its arguments",
    ),
    ("prediction.pure", "[: len(snake)]", "[:2]", "changed a score"),
    ("match.rounds", "bot=make_bot,", WINNER, "gave 99, who is not in the round"),
    ("learning.observations", "bot=make_bot,", LEARNING % "[m.tick]", "from -1 to 1"),
    ("learning.observations", "bot=make_bot,", LEARNING % "[0] * m.me", "as many numbers"),
]
UNREPEATABLE = [
    ("setup.generator()", '__import__("random").Random()', "setup.generator()"),
    (
        STEP,
        "        self.apples |= {(id % 27, 0) for id in list(commands)[-1:]}\n" + STEP,
        "order of `commands`",
    ),
    ("setup.generator()", 'setup.generator("".join(set("abcdefghijklmnop")))', "a set of strings"),
]


@pytest.fixture(autouse=True)
def short_games(monkeypatch):
    monkeypatch.setattr(recording, "RECORDED_SECONDS", 10)


def load(folder, monkeypatch, old, new):
    install(folder, with_bug(old, new))
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    spec = spec_from_file_location("snake", folder / "snake.py")
    monkeypatch.setitem(sys.modules, "snake", snake := module_from_spec(spec))
    spec.loader.exec_module(snake)
    return snake.GAME


def test_every_check_has_a_bug_that_it_finds():
    assert {name for name, *_ in BUGS} | {"determinism.repeats"} == set(BY_NAME)


@pytest.mark.parametrize(("name", "old", "new", "message"), BUGS, ids=[bug[0] for bug in BUGS])
def test_a_bug_is_found_and_explained(tmp_path, monkeypatch, name, old, new, message):
    game = load(tmp_path, monkeypatch, old, new)
    with pytest.raises(Exception) as raised:
        BY_NAME[name].run(game)
    assert re.search(message, "".join(traceback.format_exception_only(raised.value)))


@pytest.mark.parametrize(("old", "new", "advice"), UNREPEATABLE, ids=["random", "order", "hash"])
def test_the_cause_of_an_unrepeatable_game_is_named(tmp_path, monkeypatch, old, new, advice):
    with pytest.raises(determinism.ContractError, match=re.escape(advice)):
        determinism.repeats(load(tmp_path, monkeypatch, old, new))


def check(tmp_path, monkeypatch, capsys, old, new, parts):
    game = load(tmp_path, monkeypatch, old, new)
    monkeypatch.setattr(command, "find_game", lambda name: game)
    monkeypatch.setattr(command, "CHECKS", [BY_NAME[name] for name in parts])
    return main(["check", "snake"]), capsys.readouterr().out


def test_an_exception_is_shown_once_with_the_games_own_lines(tmp_path, monkeypatch, capsys):
    parts = ("game.well_formed", "scene.any_viewport", "scene.ascii_on_request")
    status, out = check(tmp_path, monkeypatch, capsys, "self.scoreboard(moment)", "1 / 0", parts)
    assert (status, re.findall(r"^(\w+) +\w+:", out, re.MULTILINE)) == (1, ["ok", "FAILED", "blocked"])
    assert re.findall(r'File ".*/(.*)", line \d+, in (\w+)', out) == [("snake.py", "scene")]
    assert out.endswith("snake failed 1 check. 1 more cannot run until that is fixed.\n")


def test_a_warning_is_not_a_failure(tmp_path, monkeypatch, capsys):
    status, out = check(tmp_path, monkeypatch, capsys, "min(STEPS, key=cost)", "None", ["bot.acts"])
    assert (status, out.splitlines()[-1]) == (0, "snake keeps the contract, with 1 warning.")


def test_an_endless_loop_is_stopped_and_shown(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(command, "CPU_SECONDS", 0.3)
    loop = "        while True: self.setup.ticks(1)\n" + STEP
    status, out = check(tmp_path, monkeypatch, capsys, STEP, loop, ["rules.any_command", "rules.crowd"])
    assert (status, out.count("while True"), "still running here" in out) == (1, 1, True)
