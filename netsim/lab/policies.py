"""`--delivery MODULE:CLASS`: loading a student's delivery policy, and checking its answers."""

import math
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import cache, partial
from numbers import Real
from typing import TypeVar

from netsim.errors import CommandError, UsageError
from udpgame.protocol.delivery import Delivery
from udpgame.protocol.policy import DeliveryPolicy, LinkState, MakePolicy, SnapshotState
from udpgame.user_bots import BotError, BotLoader, Reference, users_traceback

T = TypeVar("T")

SHORTEST_GAP_SECONDS = 0.001
"""Between repeats or copies. With no gap, a policy could send for ever while virtual time stood still."""


class PolicyError(CommandError):
    """The student's code is at fault."""


def is_built_in(delivery: str) -> bool:
    return delivery in tuple(Delivery)


@cache
def load_policy(delivery: str) -> MakePolicy | None:
    """None for a built-in one."""
    if is_built_in(delivery):
        return None
    source, _, name = delivery.rpartition(":")
    try:
        with redirect_stdout(sys.stderr):
            module = BotLoader().import_module(Reference(source, name))
    except BotError as error:
        if error.__cause__:
            raise _failure(str(error), error.__cause__) from None
        raise UsageError(f"--delivery: {error}") from None
    except SystemExit as error:
        raise _failure(f"{source} does not load", error) from None
    found = getattr(module, name, None)
    if not (isinstance(found, type) and issubclass(found, DeliveryPolicy)):
        where = getattr(module, "__file__", source)
        raise UsageError(f"--delivery: {where} has no class {name} that derives from udpgame.DeliveryPolicy")
    return partial(CheckedPolicy, found)


class CheckedPolicy(DeliveryPolicy):
    def __init__(self, policy: type[DeliveryPolicy]) -> None:
        self._name = policy.__name__
        self._policy = self._call("__init__", policy)

    def on_receive(self, link: LinkState) -> None:
        self._call("on_receive", self._policy.on_receive, link)

    def repeat_at(self, link: LinkState, first_sent_at: float) -> float:
        return max(self._ask("repeat_at", link, first_sent_at), link.now + SHORTEST_GAP_SECONDS)

    def send_at(self, link: LinkState, snapshot: SnapshotState) -> float:
        return self._ask("send_at", link, snapshot)

    def copy_at(self, link: LinkState, snapshot: SnapshotState) -> float:
        return max(self._ask("copy_at", link, snapshot), link.now + SHORTEST_GAP_SECONDS)

    def _ask(self, method: str, *arguments: object) -> float:
        time = self._call(method, getattr(self._policy, method), *arguments)
        if isinstance(time, bool) or not isinstance(time, Real) or math.isnan(time):
            advice = "return a time, such as link.now + 0.02, or math.inf for never"
            raise PolicyError(f"{self._name}.{method} returned {time!r}; {advice}")
        return float(time)

    def _call(self, method: str, function: Callable[..., T], *arguments: object) -> T:
        try:
            return function(*arguments)
        except (Exception, SystemExit) as error:
            raise _failure(f"{self._name}.{method} failed", error) from None


def _failure(what: str, error: BaseException) -> PolicyError:
    """The traceback is in the message, since it may have to cross from a worker process."""
    while (first := error.__traceback__) and first.tb_frame.f_code.co_filename == __file__:
        error.__traceback__ = first.tb_next
    return PolicyError(f"{what}:\n{users_traceback(error).rstrip()}")
