"""Keeping a game's mistakes out of the engine: its exceptions are wrapped, and its outcomes are checked."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import wraps
from typing import ParamSpec, TypeVar

from udpgame.games import Ended, Outcome, Result, Tell
from udpgame.games.errors import GameError

P = ParamSpec("P")
T = TypeVar("T")

MAX_SCORE = 2**53
"""Up to here a whole number is exact in JSON, whatever language reads it."""


def blames_game(*allowed: type[Exception]) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Any exception from the decorated method, except those allowed, becomes a GameError."""
    passed_on: tuple[type[Exception], ...] = (GameError, *allowed)

    def decorate(method: Callable[P, T]) -> Callable[P, T]:
        @wraps(method)
        def call(*args: P.args, **kwargs: P.kwargs) -> T:
            try:
                return method(*args, **kwargs)
            except passed_on:
                raise
            except Exception as error:
                raise GameError(repr(error)) from error

        return call

    return decorate


def checked_outcomes(outcomes: Iterable[Outcome] | None, method: str) -> list[Outcome]:
    if outcomes is None:
        raise TypeError(f"Rules.{method} must return a list of outcomes, such as [], not None")
    return list(map(_checked, outcomes))


def _checked(outcome: Outcome) -> Outcome:
    if not isinstance(outcome, Outcome):
        raise TypeError(f"an outcome is an Ended, a Result or a Tell, not {outcome!r:.40}")
    if isinstance(outcome, Ended) and outcome.reason not in ("killed", "finished"):
        raise ValueError(f"a game ends a player as killed or finished, not {outcome.reason!r}")
    if isinstance(outcome, Result):
        return replace(outcome, score=checked_score(outcome.score), challenge=str(outcome.challenge or ""))
    if not isinstance(text := outcome.text if isinstance(outcome, Tell) else outcome.detail, str):
        raise ValueError(f"text for a player must be a str, not {text!r:.40}")
    return outcome if isinstance(outcome, Tell) else replace(outcome, score=checked_score(outcome.score))


def checked_score(score: object) -> float:
    """A score goes on into goodbyes, the tally and the database, where a bad one would do lasting harm."""
    if not (isinstance(score, int | float) and abs(score) <= MAX_SCORE):
        raise ValueError(f"a score must be a number within 2**53 of zero, not {score!r:.40}")
    return score + 0  # True becomes 1.
