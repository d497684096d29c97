"""Checks of a frontend's keys and clicks."""

import random
import string
from dataclasses import replace
from typing import Any

from udpgame.check.bot import parse
from udpgame.check.checked_simulation import SPECTATOR
from udpgame.check.errors import noting, require
from udpgame.check.recording import recorded_moments
from udpgame.games import Action, Frontend, Moment, Viewport
from udpgame.games.game import AnyGame
from udpgame.games.keys import (
    NAMED_KEYS,
    OTHER_SPELLINGS,
    RESERVED_KEYS,
    is_game_key,
    key_problems,
    usual_name,
)

COMMON_KEYS = (*NAMED_KEYS, *filter(is_game_key, string.ascii_lowercase + string.digits + ".,é"))
WRONG_NAMES = (*OTHER_SPELLINGS, *RESERVED_KEYS, *string.ascii_uppercase, *map(str.upper, NAMED_KEYS))
UNUSED_KEY = "¤"
CLICKS = ((0, 0), (3.5, 2), (-1e6, 1e6))


def names(game: AnyGame) -> None:
    frontend = game.frontend()
    problems = key_problems(frontend.keys)
    require(not problems, "; ".join(problems))
    pairs = all(isinstance(hint, tuple | list) and len(hint) == 2 for hint in frontend.help)
    require(pairs, 'help is a tuple of pairs, such as (("space", "fire"),)')

    # A frontend may also compare keys in its own `press`. There a wrong name shows by its effect.
    moments = next(moments for player, moments in recorded_moments(game, every=29).items() if player)
    for moment in moments[:: len(moments) // 3 + 1]:
        for key in WRONG_NAMES:
            usual = UNUSED_KEY if key in RESERVED_KEYS else usual_name(key)
            if _first_press(game, key, moment):
                require(_first_press(game, usual, moment), f"in press, {key_problems([key])[0]}")


def _first_press(game: AnyGame, key: str, moment: Moment[Any]) -> str | None:
    frontend = game.frontend()
    frontend.observe(moment, 0.0)
    return frontend.press(key, moment, False)


def give_actions(game: AnyGame) -> None:
    generator, taken = random.Random(5), False
    for player, moments in recorded_moments(game, every=29).items():
        frontend = game.frontend()
        for moment in moments if player != SPECTATOR else ():
            frontend.observe(moment, now := moment.tick * game.period)
            pending = tuple(filter(None, _use_every_control(game, frontend, moment, generator)))
            with noting(f"as tick {moment.tick} was drawn with pending actions"):
                frontend.scene(replace(moment, pending=pending), Viewport(), now)
            taken = taken or bool(pending)
    require(taken, "no key or click gives an action; set `keys`, or define `press` or `click`")


def _use_every_control(
    game: AnyGame, frontend: Frontend[Any], moment: Moment[Any], generator: random.Random
) -> list[Action | None]:
    actions = []
    for x, y in CLICKS:
        with noting(f"at a click on ({x}, {y}), in tick {moment.tick}"):
            actions.append(parse(game, frontend.click(x, y, moment), "click"))
    keys = sorted({*COMMON_KEYS, *frontend.keys})
    for key in generator.sample(keys, len(keys)):
        held = generator.random() < 0.5
        with noting(f"at the key {key!r}, in tick {moment.tick}"):
            actions.append(parse(game, frontend.press(key, moment, held), "press"))
            if held:
                actions.append(parse(game, frontend.release(key, moment), "release"))
    return actions
