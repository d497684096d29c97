"""grid: a shoot-out on a square board. docs/games/grid.md has the rules."""

from pathlib import Path

from udpgame.games import Game, Rounds
from udpgame.games.grid.bot import GridBot
from udpgame.games.grid.codec import GridCodec
from udpgame.games.grid.frontend import GridFrontend
from udpgame.games.grid.learning import LEARNING
from udpgame.games.grid.rules import SIZE, GridRules

GAME = Game(
    name="grid",
    summary="A shoot-out. Shots reach two cells",
    period=0.2,
    actions=("up", "down", "left", "right", "fire"),
    options=(SIZE,),
    rules=GridRules,
    codec=GridCodec(),
    frontend=GridFrontend,
    bot=GridBot,
    rounds=Rounds(seats=32, seconds=75),
    learning=LEARNING,
    sprites=Path(__file__).parents[2] / "assets" / "grid" / "sprites.toml",
)
