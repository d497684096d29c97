"""shooter: a co-operative side-scroller. docs/games/shooter.md has the rules."""

from udpgame.games import Game, Input
from udpgame.games.shooter.bot import ShooterBot
from udpgame.games.shooter.codec import ShooterCodec
from udpgame.games.shooter.frontend import ShooterFrontend
from udpgame.games.shooter.learning import LEARNING
from udpgame.games.shooter.prediction import predict
from udpgame.games.shooter.renderer import SPRITE_FILE
from udpgame.games.shooter.rules import LEVELS, START, ShooterRules
from udpgame.games.shooter.world import SECOND

GAME = Game(
    name="shooter",
    summary="Up to four ships against the fleet",
    period=1 / SECOND,
    actions=("up", "down", "left", "right", "fire", "flip", "shield", "steer DX DY", "trigger ON"),
    input=Input.EVERY,
    options=(LEVELS, START),
    rules=ShooterRules,
    codec=ShooterCodec(),
    frontend=ShooterFrontend,
    bot=ShooterBot,
    solo_fillers=0,
    predict=predict,
    learning=LEARNING,
    sprites=SPRITE_FILE,
)
