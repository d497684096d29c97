import random
from dataclasses import replace

import pytest

from tests.games.grid.test_rules import board, play
from udpgame.games import STEPS, Action, Moment, Player, Setup, Snapshot, Viewport
from udpgame.games.grid import GAME
from udpgame.games.grid.board import ahead, line_of_fire


def moment_of(rules, me=1, **facts):
    view = GAME.codec.decode(Snapshot(rules.tick, GAME.codec.encode(rules)))
    return Moment(view, rules.tick, 0.2, me, **facts)


def drawn(scene):
    return [(entity.x, entity.y, entity.art[0], entity.style.bold) for entity in scene.entities]


@pytest.mark.parametrize(("classic", "art"), [(False, "oo"), (True, "o")])
def test_a_shot_is_shown_once_though_it_is_repeated_in_three_snapshots(classic, art):
    rules, frontend, shots = board(">..^"), GAME.frontend(), []
    for now, keys in enumerate(["f.", "..", ".."]):
        play(rules, keys)
        frontend.observe(moment := moment_of(rules), now)
        assert len(moment.view.shots) == 1
        shots.append(
            [e for e in drawn(frontend.scene(moment, Viewport(classic=classic), now)) if "o" in e[2]]
        )
    assert shots == [[(1, 0, art, True), (2, 0, art, True)], [], []]


def test_a_shot_from_before_the_player_came_is_not_shown():
    rules, frontend = board(">^.^"), GAME.frontend()
    play(rules, "f..")
    play(rules, "..")
    frontend.observe(moment := moment_of(rules, me=3), 0)
    scene = frontend.scene(moment, Viewport(), 0)
    assert moment.view.shots
    assert ([art for _, _, art, _ in drawn(scene)], scene.panels[1].lines) == (["YOU", ">", "^"], ())


def test_each_new_life_is_labelled_until_the_player_has_had_a_look_and_acted():
    def labelled(now, **facts):
        frontend.observe(moment := moment_of(board(">..^"), **facts), now)
        return "YOU" in [art for _, _, art, _ in drawn(frontend.scene(moment, Viewport(), now))]

    frontend = GAME.frontend()
    assert [labelled(0), labelled(60), labelled(61, ack=1)] == [True, True, False]
    assert [labelled(now, me=2, ack=now) for now in (70, 71, 73)] == [True, True, False]
    assert not labelled(80, spectator=True)


def test_the_classic_board_has_no_label():
    frontend = GAME.frontend()
    frontend.observe(moment := moment_of(board(">..^")), 0)
    assert [art for _, _, art, _ in drawn(frontend.scene(moment, Viewport(classic=True), 0))] == [">", "^"]


def test_an_unconfirmed_move_is_a_dim_mark_and_an_unconfirmed_shot_is_nothing():
    def scene(action):
        return GAME.frontend().scene(moment_of(board("^..^"), pending=(Action(action),)), Viewport(), 0)

    players = [(0, 0, "^", True), (3, 0, "^", False)]
    assert drawn(scene("right")) == [(1, 0, "·", False), *players]
    assert scene("right").entities[0].style.dim
    assert drawn(scene("fire")) == players


def test_the_fatal_shot_stays_and_the_feed_names_it():
    rules, frontend = board("^.<."), GAME.frontend()
    play(rules, ".f")
    frontend.observe(moment := moment_of(rules, names={1: "Ada", 2: "Bo"}), 0)
    scene = frontend.scene(moment, Viewport(), 60)
    assert (0, 0, "oo", False) in drawn(scene)
    assert "".join(span.text for span in scene.panels[1].lines[0]) == "Bo shot Ada"


def test_the_feed_shows_no_number_for_one_who_was_shot_before_their_name_came():
    rules, frontend = board("^.<."), GAME.frontend()
    play(rules, ".f")
    frontend.observe(moment := moment_of(rules, me=2, names={2: "Bo"}), 0)
    (line,) = frontend.scene(moment, Viewport(), 0).panels[1].lines
    assert "".join(span.text for span in line) == "Bo shot somebody"


@pytest.mark.parametrize(
    ("killer", "victim", "shown"),
    [("#Rivet-bot", "bob", "#Rivet-bot shot bob"), ("#Rivet-bot", "Cog-bot (2)", "#Rivet-b shot Cog-b(2)")],
)
def test_a_line_of_the_feed_fits_a_terminals_panel_with_a_namesakes_number(killer, victim, shown):
    rules, frontend = board("^.<."), GAME.frontend()
    play(rules, ".f")
    frontend.observe(moment := moment_of(rules, names={1: victim, 2: killer}), 0)
    (line,) = frontend.scene(moment, Viewport(), 0).panels[1].lines
    assert "".join(span.text for span in line) == shown


def duel(seed, person):
    """Whether the person outlives the bot."""
    rules, bot = GAME.rules(Setup(str(seed), 0.2, {"size": 8})), GAME.bot(random.Random(seed))
    rules.admit(Player(1, "person"))
    rules.admit(Player(2, "bot"))
    while len(rules.fighters) == 2 and rules.tick < 600:
        choices = {1: person(*rules.fighters.values()), 2: bot(moment_of(rules, me=2))}
        rules.step(rules.tick + 1, {id: [Action(name)] for id, name in choices.items() if name})
    return 1 in rules.fighters and 2 not in rules.fighters, 1 not in rules.fighters


def hunter(me, rival):
    if rival.cell in line_of_fire(me.cell, me.facing, 8):
        return "fire"
    return min(
        STEPS, key=lambda way: sum(abs(a - b) for a, b in zip(ahead(me.cell, way), rival.cell, strict=True))
    )


def test_the_bot_kills_a_player_who_idles_and_can_be_beaten_by_one_who_fights():
    assert all(duel(seed, lambda me, rival: None)[1] for seed in range(20))
    assert sum(duel(seed, hunter)[0] for seed in range(20)) >= 10


def test_every_pending_move_is_marked_except_one_that_a_key_in_the_same_tick_replaced():
    frontend, moment = GAME.frontend(), moment_of(board("^..^"))
    for key, ticks_later in ("right", 0), ("down", 1), ("right", 0):
        moment = replace(moment, tick=moment.tick + ticks_later)
        moment = replace(moment, pending=(*moment.pending, Action(frontend.press(key, moment, held=False))))
    assert drawn(frontend.scene(moment, Viewport(), 0))[:-2] == [(1, 0, "·", False), (2, 0, "·", False)]
