"""Checks of `Game.learning`."""

from udpgame.check.checked_simulation import SPECTATOR
from udpgame.check.errors import noting, require
from udpgame.check.recording import recorded_moments
from udpgame.games.game import AnyGame


def observations(game: AnyGame) -> None:
    assert game.learning
    lengths = set()
    for player, moments in recorded_moments(game, every=19).items():
        for moment in moments if player != SPECTATOR else ():
            with noting(f"as player {player} observed tick {moment.tick}"):
                if game.learning.is_playing(moment):
                    numbers = game.learning.observe(moment)
                    outside = [number for number in numbers if not -1 <= number <= 1]
                    require(not outside, f"observe must give numbers from -1 to 1, not {outside[:3]}")
                    lengths.add(len(numbers))
    require(lengths, "is_playing was never true")
    require(len(lengths) == 1, f"observe must always give as many numbers, but gave {sorted(lengths)}")
