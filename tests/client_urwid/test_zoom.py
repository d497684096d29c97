import pytest

from client_urwid.draw.game import GameRenderer
from client_urwid.draw.zoom import enlarge_art
from client_urwid.screen.cells import cells_of
from client_urwid.screen.diff import TerminalOptions
from udpgame.app.content import GameContent
from udpgame.games.registry import find_game, game_names
from udpgame.simulation import Simulation


def test_art_is_enlarged_by_half_cells_and_its_words_stay_whole():
    assert enlarge_art(("▄█", "▀ "), 2) == ("  ██", "████", "██  ", "    ")
    assert enlarge_art(("█07█",), 2) == ("██    ██", "██ 07 ██")
    assert enlarge_art(("●",), 3) == ("●",)
    assert {len(cells_of(row)) for row in enlarge_art(("█🤖█", "█▀▀█"), 1.5)} == {6}


@pytest.mark.parametrize("game", [*map(find_game, game_names())], ids=game_names())
def test_every_game_grows_in_a_large_terminal_without_scrolling(game):
    def world(size):
        frontend, renderer = game.frontend(), GameRenderer(TerminalOptions())
        frontend.observe(moment, 0)
        scene = frontend.scene(moment, renderer.viewport(*size, frontend.has_panels), 0)
        renderer.render(GameContent(game.name, scene, has_panels=frontend.has_panels), *size)
        assert not renderer.camera.scrolls
        return renderer.camera.x.visible

    simulation = Simulation(game)
    ada, _ = simulation.join("ada")
    simulation.run(ticks=5)
    moment = simulation.moment(ada)
    assert world((120, 40)) >= 1.45 * world((80, 24))
    assert world((200, 60)) >= 2.4 * world((80, 24))
