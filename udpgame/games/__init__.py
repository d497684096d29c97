"""The game contract: everything that a game needs to import. docs/new-game.md is the tutorial."""

from udpgame.games.actions import Action, Input
from udpgame.games.codec import Codec, Snapshot
from udpgame.games.frontend import Bot, Frontend, Moment
from udpgame.games.game import Game
from udpgame.games.options import Option, real, switch, whole
from udpgame.games.rules import Ended, Outcome, Player, Refusal, Result, Rules, Setup, Tell
from udpgame.games.scene import Color, Entity, Line, Panel, Scene, Span, Style, Viewport

__all__ = [
    "Action",
    "Bot",
    "Codec",
    "Color",
    "Ended",
    "Entity",
    "Frontend",
    "Game",
    "Input",
    "Line",
    "Moment",
    "Option",
    "Outcome",
    "Panel",
    "Player",
    "Refusal",
    "Result",
    "Rules",
    "Scene",
    "Setup",
    "Snapshot",
    "Span",
    "Style",
    "Tell",
    "Viewport",
    "real",
    "switch",
    "whole",
]
