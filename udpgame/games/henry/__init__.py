"""henry: eat the cupcakes. docs/games/henry.md has the rules."""

from pathlib import Path

from udpgame.games import Game, Input, Rounds
from udpgame.games.henry.bot import HenryBot
from udpgame.games.henry.codec import HenryCodec
from udpgame.games.henry.frontend import HenryFrontend
from udpgame.games.henry.prediction import predict
from udpgame.games.henry.rules import PLAYERS_PER_GAME, WAIT, HenryRules

GAME = Game(
    name="henry",
    summary="Race for cupcakes; each one slows you down",
    period=0.1,
    actions=("goto X Y", "ready"),
    input=Input.EVERY,
    options=(WAIT,),
    rules=HenryRules,
    codec=HenryCodec(),
    frontend=HenryFrontend,
    bot=HenryBot,
    solo_fillers=2,
    predict=predict,
    rounds=Rounds(seats=PLAYERS_PER_GAME, seconds=180),
    sprites=Path(__file__).parents[2] / "assets" / "henry" / "sprites.toml",
)
