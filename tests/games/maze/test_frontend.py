import random

from tests.games.maze.table import CORRIDOR, Table
from udpgame.games import Ended, Viewport
from udpgame.games.maze import GAME


def drawn(scene, sprite):
    """Cells relative to the player."""
    [me] = [entity for entity in scene.entities if entity.sprite == "player"]
    return {(entity.x - me.x, entity.y - me.y) for entity in scene.entities if entity.sprite == sprite}


def test_mashing_keys_on_a_slow_link_never_hits_a_wall_and_the_map_is_true():
    table, frontend, generator, pending = Table(), GAME.frontend(), random.Random(1), []
    ada = table.join()
    for _ in range(3000):
        frontend.observe(table.moment(ada, pending), 0)
        if move := frontend.press(generator.choice("ijkl"), table.moment(ada, pending), False):
            pending.append(move)
        outcomes = table.step({ada: pending.pop(0)} if pending and generator.random() < 0.3 else {})
        assert not any(isinstance(outcome, Ended) for outcome in outcomes)
    frontend.observe(moment := table.moment(ada), 0)
    scene, (x, y) = frontend.scene(moment, Viewport(78, 20), 0), table.rules.walkers[ada].cell
    assert moment.view.moves > 300 and len(drawn(scene, "wall")) > 20
    assert {table.rules.layout.at((x + dx, y + dy)) for dx, dy in drawn(scene, "wall")} == {"#"}
    assert all(0 <= e.x < scene.width and 0 <= e.y < scene.height for e in scene.entities)


def test_dots_mark_where_the_gem_may_be_and_return_with_each_gem():
    table, frontend = Table(CORRIDOR), GAME.frontend()
    ada = table.join(at=(1, 1), gem=(3, 1))
    for move, dots in [(None, {(1, 0)}), ("east", {(1, 0)}), ("east", {(-1, 0), (-2, 0)})]:
        table.step({ada: move})
        frontend.observe(table.moment(ada), 0)
        assert drawn(frontend.scene(table.moment(ada), Viewport(), 0), "dot") == dots


def test_a_missed_view_costs_the_map_and_not_the_player():
    table, frontend = Table(CORRIDOR), GAME.frontend()
    ada = table.join(at=(1, 1))
    frontend.observe(table.moment(ada), 0)
    table.step({ada: "east"})
    table.step({ada: "east"})
    assert frontend.press("right", table.moment(ada), False) is None
    frontend.observe(table.moment(ada), 0)
    assert [frontend.press(key, table.moment(ada), False) for key in ("right", "left")] == [None, "west"]


def test_found_takes_two_presses_running():
    table, frontend = Table(CORRIDOR), GAME.frontend()
    moment = table.moment(table.join())
    assert [frontend.press(key, moment, False) for key in "f.ff"] == [None, "stay", None, "found"]


def test_a_spectator_sees_the_followed_player_and_its_gem():
    table = Table(spectators=True)
    ada = table.join(at=(59, 29), gem=(57, 27))
    scene = GAME.frontend().scene(table.moment(ada, spectator=True), Viewport(78, 20, unicode=False), 0)
    assert drawn(scene, "gem") == {(-2, -2)}
    assert all(row.isascii() for entity in scene.entities for row in entity.art)


def test_a_spectator_gets_the_whole_default_maze_on_the_smallest_terminal():
    table = Table(spectators=True)
    table.join(at=(59, 29), gem=(1, 1))
    walls, gem, player = GAME.frontend().scene(table.moment(0, spectator=True), Viewport(78, 20), 0).entities
    assert ((gem.x, gem.y), (player.x, player.y)) == ((1, 1), (59, 29))
    upper_halves = ["".join("#" if cell in "▀█" else " " for cell in row) for row in walls.art]
    assert upper_halves == list(table.rules.layout.rows[::2])
