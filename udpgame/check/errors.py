"""How a check fails."""

from collections.abc import Iterator
from contextlib import contextmanager

from udpgame.games.errors import GameError


class ContractError(Exception):
    """The game raised nothing, but broke a rule of the contract. The message says which."""


def require(condition: object, message: str) -> None:
    if not condition:
        raise ContractError(message)


@contextmanager
def noting(circumstances: str) -> Iterator[None]:
    """Add what the check was doing to any exception. A GameError is replaced by the game's own exception."""
    try:
        yield
    except Exception as error:
        own = error.__cause__ if isinstance(error, GameError) and error.__cause__ else error
        own.add_note(f"This happened {circumstances}.")
        raise own from own.__cause__
