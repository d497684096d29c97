"""Runs a coroutine in a simulation. docs/simulate.md shows its use."""

import asyncio
import os
from collections.abc import Coroutine
from contextlib import closing
from typing import Any, TypeVar

from netsim.link.grammar import parse_two_way
from netsim.link.model import DEFAULT_SEED
from netsim.link.schedule import add_schedule
from netsim.virtual.clock import Clock
from netsim.virtual.errors import SimulationError
from netsim.virtual.interception import intercept, this_thread
from netsim.virtual.loop import VirtualLoop
from netsim.virtual.network import VirtualNetwork
from netsim.virtual.router import Router

Result = TypeVar("Result")


def simulate(
    main: Coroutine[Any, Any, Result],
    link: str = "",
    *,
    up: str | None = None,
    down: str | None = None,
    seed: int = DEFAULT_SEED,
    schedule: str | os.PathLike[str] | None = None,
    max_seconds: float = 86_400,
) -> Result:
    """Like `asyncio.run`, but time is virtual and every UDP datagram crosses a simulated link."""
    if not asyncio.iscoroutine(main):
        raise TypeError(f"simulate needs a coroutine, as in simulate(main()), and was given {main!r}")
    with closing(main):  # If it never starts, Python would warn that it was not awaited.
        if asyncio._get_running_loop():
            raise SimulationError(
                "simulate runs a loop of its own; call it from a function that is not async"
            )
        if not max_seconds > 0:
            raise ValueError(f"max_seconds must be more than 0, not {max_seconds!r}")
        specs = add_schedule(parse_two_way(link, up=up, down=down), schedule)
        return _run(main, Router(specs, seed, Clock()), seed, max_seconds)


def current_network() -> VirtualNetwork:
    """The network of the simulation that is running."""
    if not this_thread.router:
        raise SimulationError("no simulation is running; call this from a coroutine that simulate runs")
    return VirtualNetwork(this_thread.router)


def _run(main: Coroutine[Any, Any, Result], router: Router, seed: int, max_seconds: float) -> Result:
    loop = VirtualLoop(router, max_seconds)
    try:
        with (
            intercept(router, loop.selector.readable, seed),
            asyncio.Runner(loop_factory=lambda: loop) as runner,
        ):
            return runner.run(main)
    finally:
        if router.refusal:
            raise router.refusal
