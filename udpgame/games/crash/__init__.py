"""crash: a demolition derby. docs/games/crash.md has the rules."""

from pathlib import Path

from udpgame.games import Game, Input, Rounds
from udpgame.games.crash.bot import CrashBot
from udpgame.games.crash.codec import CrashCodec
from udpgame.games.crash.frontend import CrashFrontend
from udpgame.games.crash.learning import LEARNING
from udpgame.games.crash.prediction import predict
from udpgame.games.crash.rules import PHASE_SECONDS, SIZE, WAIT, CrashRules
from udpgame.games.crash.world import CARS

GAME = Game(
    name="crash",
    summary="A demolition derby: last car running wins",
    period=0.03,
    actions=("up", "down", "left", "right", "bomb", "ready", "fire"),
    input=Input.EVERY,
    options=(SIZE, WAIT),
    rules=CrashRules,
    codec=CrashCodec(),
    frontend=CrashFrontend,
    bot=CrashBot,
    predict=predict,
    rounds=Rounds(seats=CARS, seconds=PHASE_SECONDS["driving"] + 1),  # Its own time limit comes first.
    learning=LEARNING,
    sprites=Path(__file__).parents[2] / "assets" / "crash" / "sprites.toml",
)
