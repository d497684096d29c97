"""Checks of a game that has `Game.rounds`."""

from udpgame.check.checked_simulation import CheckedSimulation, who
from udpgame.check.errors import noting, require
from udpgame.check.recording import ticks
from udpgame.check.scene import check_drawable
from udpgame.games import Setup, Viewport
from udpgame.games.game import AnyGame

MOST_PLAYERS = 6
ROUND_SECONDS = 5
TICKS_AFTER_A_ROUND = 5


def rounds(game: AnyGame) -> None:
    """Two rounds, with the calls that a server makes. One more player waits, and sees them without a seat."""
    assert game.rounds
    checked = CheckedSimulation(game, Setup("match", game.period, named=True, in_match=True))
    simulation, seats = checked.simulation, min(game.rounds.seats, MOST_PLAYERS)
    everyone = [player for _ in range(seats + 1) if (player := checked.join())]
    checked.step({})
    _draw_for_everyone(checked)
    for players in (everyone[:-1], everyone[-2:]):
        with noting("as a round began"):
            simulation.restart(players, in_match=True)
        require(
            checked.people == players, f"a round has {game.rounds.seats} seats, but admit refused a player"
        )
        checked.step({})
        _draw_for_everyone(checked)
        _play_round(checked, players)
        for _ in range(TICKS_AFTER_A_ROUND):
            checked.step({})
        _draw_for_everyone(checked)


def _play_round(checked: CheckedSimulation, players: list[int]) -> None:
    simulation = checked.simulation
    for _ in range(ticks(checked.game, ROUND_SECONDS)):
        checked.step(checked.bot_commands())
        with noting(f"after tick {simulation.tick} of a match"):
            winner = simulation.round_winner()
            require(winner in (None, 0, *players), f"round_winner gave {winner}, who is not in the round")
            for player in checked.people:
                simulation.pending_score(player)
        if winner is not None or len(checked.people) < 2:
            return


def _draw_for_everyone(checked: CheckedSimulation) -> None:
    game = checked.game
    for player in checked.history[-1]:
        seat = "" if player in checked.people else ", who has no seat"
        with noting(f"in a match, for {who(player)}{seat}"):
            moment, frontend = checked.newest_moment(player), game.frontend()
            game.codec.scores(moment.view, player)
            frontend.observe(moment, 0.0)
            check_drawable(game, frontend.scene(moment, Viewport(), 0.0), 0.0)
