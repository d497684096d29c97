"""Checks of `Game.predict`."""

import random
from dataclasses import replace

from udpgame.check.checked_simulation import SPECTATOR, any_action
from udpgame.check.errors import noting, require
from udpgame.check.recording import contents, recorded_moments
from udpgame.check.rules import EXTREMES
from udpgame.check.scene import check_drawable
from udpgame.games import Viewport
from udpgame.games.game import AnyGame

MOST_TICKS_AHEAD = 12


def pure(game: AnyGame) -> None:
    assert game.predict
    generator, predicted = random.Random(7), False
    for player, moments in recorded_moments(game, every=13).items():
        for end in range(1, len(moments) + 1) if player != SPECTATOR else ():
            history, newest = moments[max(end - 3, 0) : end], moments[end - 1]
            commands = [
                [any_action(game, generator, EXTREMES)] * generator.randrange(2)
                for _ in range(generator.randrange(MOST_TICKS_AHEAD))
            ]
            with noting(f"as player {player} predicted {len(commands)} ticks on from tick {newest.tick}"):
                before = repr(commands), [contents(game, moment.view) for moment in history]
                view, again = game.predict(history, commands), game.predict(history, commands)
                after = repr(commands), [contents(game, moment.view) for moment in history]
                require(after == before, "predict changed its arguments; copy the view first")
                if view is None or again is None:
                    require(view is again, "predict gave two answers for the same arguments")
                    continue
                same = view == again or game.codec.to_json(view) == game.codec.to_json(again)
                require(same, "predict gave two answers for the same arguments")
                scores = game.codec.scores(view, player), game.codec.scores(newest.view, player)
                require(scores[0] == scores[1], "predict changed a score; leave scores to the server")
                check_drawable(game, game.frontend().scene(replace(newest, view=view), Viewport(), 0), 0)
                predicted = True
    require(predicted, "predict always returned None")
