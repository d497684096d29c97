import pytest

from netsim.lab.network import Network
from netsim.link.grammar import parse_two_way
from tests.virtual import PROBE, join, moments
from udpgame.games import Action, Ended, Refusal, Result, Setup
from udpgame.games.registry import find_game, game_names
from udpgame.server.settings import Settings
from udpgame.simulation import GameError, Simulation


def test_a_step_gives_each_player_a_snapshot_and_reports_outcomes():
    simulation = Simulation(PROBE, Setup("1", 0.1))
    (ada, _), (bo, _) = simulation.join("Ada"), simulation.join("Bo")
    simulation.step({ada: [Action("note", (7,))], bo: [Action("note", (8,))]})
    step = simulation.step({ada: [Action("finish")]})
    assert step.outcomes == [Ended(ada, "finished", 1, "done"), Result(ada, 1)]
    assert PROBE.codec.decode(simulation.snapshot(step, ada))["log"] == {str(bo): [8]}
    assert list(simulation.step({}).private) == [bo]
    assert simulation.leave(bo) == [Result(bo, 1)]


def test_a_games_exception_is_a_game_error_and_a_refusal_is_not():
    simulation = Simulation(PROBE, Setup("1", 0.1))
    with pytest.raises(Refusal, match="not you"):
        simulation.join("unwelcome")
    with pytest.raises(GameError, match="admit failed") as raised:
        simulation.join("poison")
    assert isinstance(raised.value.__cause__, RuntimeError)


@pytest.mark.parametrize("name", game_names())
def test_it_plays_the_same_game_as_a_server(name):
    game, net = find_game(name), Network(Settings(game=name, bots=2), parse_two_way())
    player = join(net, name="Ada")
    net.run(200 * game.period)
    simulation = Simulation(game, Setup("0/main", game.period), bots=2)
    me, _ = simulation.join("Ada")
    assert len(moments(player)) > 10
    for moment in moments(player):
        while simulation.tick < moment.tick:
            step = simulation.step({})
        assert game.codec.decode(simulation.snapshot(step, me)) == moment.view


@pytest.mark.parametrize(("slowdown", "moves"), [(1, 20), (4, 5)])
def test_a_lockstep_games_bots_move_twenty_times_a_second_unless_slowed(slowdown, moves):
    simulation = Simulation(find_game("maze"), Setup("1", 0.01), bots=2)
    simulation.bots.slowdown = slowdown
    for _ in range(101):
        simulation.step({})
    assert [walker.moves for walker in simulation.rules.walkers.values()] == [moves, moves]


def test_run_takes_words_and_runs_them_in_its_first_tick():
    simulation = Simulation(PROBE)
    (ada, _), (bo, _) = simulation.join("Ada"), simulation.join("Bo")
    assert simulation.run({ada: "note 7", bo: ["note 1", "NOTE 2"]}, ticks=3) == []
    moment = simulation.moment(ada)
    assert (moment.tick, moment.me, moment.name(bo), moment.spectator) == (3, ada, "Bo", False)
    assert moment.view["log"] == {str(ada): [7], str(bo): [2]}
    assert simulation.moment().spectator
    assert simulation.run({ada: "finish"}, ticks=2) == [Ended(ada, "finished", 1, "done"), Result(ada, 1)]


def test_a_mistake_in_a_test_is_not_blamed_on_the_game():
    simulation = Simulation(PROBE)
    ada, _ = simulation.join("Ada")
    for commands, message in ({ada: "fly"}, "unknown action 'fly'"), ({"Ada": "finish"}, "not the id"):
        with pytest.raises(ValueError, match=message):
            simulation.run(commands)
    assert simulation.tick == 0
