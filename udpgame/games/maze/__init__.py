"""maze: a challenge for bot writers. docs/games/maze.md has the rules."""

from pathlib import Path

from udpgame.games import Game, Input
from udpgame.games.maze.bot import GemHunter
from udpgame.games.maze.codec import MazeCodec
from udpgame.games.maze.frontend import MazeFrontend
from udpgame.games.maze.rules import FILE, MOVES, SIZE, SPECTATORS, SYNONYMS, MazeRules

GAME = Game(
    name="maze",
    summary="A challenge for bot writers: find hidden gems",
    period=0.01,
    actions=(*MOVES, *SYNONYMS),
    input=Input.LOCKSTEP,
    options=(SIZE, FILE, SPECTATORS),
    rules=MazeRules,
    codec=MazeCodec(),
    frontend=MazeFrontend,
    bot=GemHunter,
    solo_fillers=0,
    sprites=Path(__file__).parents[2] / "assets" / "maze" / "sprites.toml",
)
