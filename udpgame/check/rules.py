"""Checks of the rules. CheckedSimulation makes most of them, on every call."""

import random
import sys

from udpgame.check.checked_simulation import CheckedSimulation, any_action, check_json
from udpgame.check.errors import require
from udpgame.check.recording import ticks
from udpgame.games import Input, Setup
from udpgame.games.actions import MAX_RESTATED
from udpgame.games.game import LONGEST_PERIOD, SHORTEST_PERIOD, AnyGame

EXTREMES = (0.0, -0.0, 5e-324, 0.5, -1.0, 255.5, 65536.0, 2.0**63, sys.float_info.max, -sys.float_info.max)
"""Arguments that a hostile client can give an action."""
CHANGES = 12
"""About how many people join during one run of `_come_and_go`."""
CROWD, MANY_BOTS = 70, 8


def players_come_and_go(game: AnyGame) -> None:
    _come_and_go(CheckedSimulation(game, Setup("public", game.period)), ticks(game, 25))


def with_bots(game: AnyGame) -> None:
    for setup, length in (
        (Setup("public", game.period), ticks(game, 15)),
        (Setup("named", game.period, named=True), ticks(game, 25)),
        (Setup("fast", SHORTEST_PERIOD), 150),
        (Setup("slow", LONGEST_PERIOD, named=True), 12),
    ):
        checked = CheckedSimulation(game, setup, bots=2)
        _come_and_go(checked, length)
        for snapshots in checked.history:
            check_json(game.codec.to_json(game.codec.decode(snapshots[min(snapshots)])), "to_json")


def _come_and_go(checked: CheckedSimulation, length: int) -> None:
    generator = random.Random(3)
    for _ in range(length):
        draw = generator.random() * length / CHANGES
        if draw < 1 or not checked.people:
            checked.join()
        elif draw < 1.6:
            checked.leave(generator.choice(checked.people))
        elif draw < 1.7:
            checked.empty()
        if checked.people:
            checked.step(checked.random_commands(generator, EXTREMES))
    checked.empty()
    checked.join()


def any_command(game: AnyGame) -> None:
    """Every player sends the same command, which may be as long as the protocol allows."""
    checked, generator = CheckedSimulation(game, Setup("commands", game.period)), random.Random(2)
    for _ in range(100):
        if len(checked.people) < 2:
            checked.join()
        count = generator.choice([1, 1, MAX_RESTATED]) if game.input is Input.EVERY else 1
        checked.step(dict.fromkeys(checked.people, [any_action(game, generator, EXTREMES)] * count))


def crowd(game: AnyGame) -> None:
    admits_a_second = []
    for bots in (0, MANY_BOTS):
        checked = CheckedSimulation(game, Setup("crowd", game.period), bots)
        checked.join()
        checked.step({})
        admits_a_second.append(bool(checked.join()))
    without_bots, despite_bots = admits_a_second
    require(despite_bots or not without_bots, "a second person is refused only if the room has bots")
    for _ in range(CROWD):
        checked.join()
    for _ in range(3):
        if checked.people:
            checked.step({})
    for player in checked.history[-1]:
        checked.newest_moment(player)
