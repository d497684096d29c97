import random

from tests.games.maze.room import CORRIDOR, Room
from udpgame.games import Ended, Viewport
from udpgame.games.maze import GAME


def drawn(scene, sprite):
    """Cells relative to the player."""
    [me] = [entity for entity in scene.entities if entity.sprite == "player"]
    return {(entity.x - me.x, entity.y - me.y) for entity in scene.entities if entity.sprite == sprite}


def test_pressing_random_keys_on_a_slow_link_never_hits_a_wall_and_the_map_is_true():
    room, frontend, generator, pending = Room(), GAME.frontend(), random.Random(1), []
    ada = room.join()
    for _ in range(3000):
        frontend.observe(room.moment(ada, pending), 0)
        if move := frontend.press(generator.choice("ijkl"), room.moment(ada, pending), False):
            pending.append(move)
        outcomes = room.step({ada: pending.pop(0)} if pending and generator.random() < 0.3 else {})
        assert not any(isinstance(outcome, Ended) for outcome in outcomes)
    frontend.observe(moment := room.moment(ada), 0)
    scene, (x, y) = frontend.scene(moment, Viewport(78, 20), 0), room.rules.walkers[ada].cell
    assert moment.view.moves > 300 and len(drawn(scene, "wall")) > 20
    assert {room.rules.layout.at((x + dx, y + dy)) for dx, dy in drawn(scene, "wall")} == {"#"}
    assert all(0 <= e.x < scene.width and 0 <= e.y < scene.height for e in scene.entities)


def test_dots_mark_where_the_gem_may_be_and_return_with_each_gem():
    room, frontend = Room(CORRIDOR), GAME.frontend()
    ada = room.join(at=(1, 1), gem=(3, 1))
    for move, dots in [(None, {(1, 0)}), ("east", {(1, 0)}), ("east", {(-1, 0), (-2, 0)})]:
        room.step({ada: move})
        frontend.observe(room.moment(ada), 0)
        assert drawn(frontend.scene(room.moment(ada), Viewport(), 0), "dot") == dots


def test_a_missed_view_clears_the_map_and_the_player_survives():
    room, frontend = Room(CORRIDOR), GAME.frontend()
    ada = room.join(at=(1, 1))
    frontend.observe(room.moment(ada), 0)
    room.step({ada: "east"})
    room.step({ada: "east"})
    assert frontend.press("right", room.moment(ada), False) is None
    frontend.observe(room.moment(ada), 0)
    assert [frontend.press(key, room.moment(ada), False) for key in ("right", "left")] == [None, "west"]


def test_found_takes_two_presses_in_a_row():
    room, frontend = Room(CORRIDOR), GAME.frontend()
    moment = room.moment(room.join())
    assert [frontend.press(key, moment, False) for key in "f.ff"] == [None, "stay", None, "found"]


def test_a_spectator_sees_the_followed_player_and_its_gem():
    room = Room(spectators=True)
    ada = room.join(at=(59, 29), gem=(57, 27))
    scene = GAME.frontend().scene(room.moment(ada, spectator=True), Viewport(78, 20, unicode=False), 0)
    assert drawn(scene, "gem") == {(-2, -2)}
    assert [scene.focus] == [(each.x, each.y) for each in scene.entities if each.id == ada]
    assert all(row.isascii() for entity in scene.entities for row in entity.art)


def test_a_spectator_gets_the_whole_default_maze_on_the_smallest_terminal():
    room = Room(spectators=True)
    room.join(at=(59, 29), gem=(1, 1))
    walls, gem, player = GAME.frontend().scene(room.moment(0, spectator=True), Viewport(78, 20), 0).entities
    assert ((gem.x, gem.y), (player.x, player.y)) == ((1, 1), (59, 29))
    upper_halves = ["".join("#" if cell in "▀█" else " " for cell in row) for row in walls.art]
    assert upper_halves == list(room.rules.layout.rows[::2])
