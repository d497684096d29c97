"""The game contract: everything that a game needs to import. docs/game-reference.md describes it."""

from udpgame.games.actions import Action, ActionSet, Input
from udpgame.games.codec import Codec, Snapshot
from udpgame.games.datafile import TomlTable, read_toml
from udpgame.games.directions import ARROW_KEYS, ROTATIONS, STEPS
from udpgame.games.frontend import Bot, Frontend, Moment
from udpgame.games.game import Game, Rounds
from udpgame.games.learning import Learning
from udpgame.games.options import Option, real, switch, whole
from udpgame.games.rules import Ended, Outcome, Player, Refusal, Result, RoomFull, Rules, Setup, Tell
from udpgame.games.scene import Color, Entity, Line, Panel, Scene, Span, Style, Viewport, player_style
from udpgame.games.sprites import Sprite, load_sprites

__all__ = [
    "ARROW_KEYS",
    "ROTATIONS",
    "STEPS",
    "Action",
    "ActionSet",
    "Bot",
    "Codec",
    "Color",
    "Ended",
    "Entity",
    "Frontend",
    "Game",
    "Input",
    "Learning",
    "Line",
    "Moment",
    "Option",
    "Outcome",
    "Panel",
    "Player",
    "Refusal",
    "Result",
    "RoomFull",
    "Rounds",
    "Rules",
    "Scene",
    "Setup",
    "Snapshot",
    "Span",
    "Sprite",
    "Style",
    "Tell",
    "TomlTable",
    "Viewport",
    "load_sprites",
    "player_style",
    "read_toml",
    "real",
    "switch",
    "whole",
]
