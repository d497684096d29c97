"""Everything that a seed decides: the server's settings, the link, the clients and their faults."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from random import Random
from typing import Literal, NamedTuple

from netsim.link.grammar import parse_two_way
from netsim.link.presets import PRESETS
from netsim.link.spec import TwoWaySpec
from udpgame.games.registry import find_game
from udpgame.protocol.delivery import Delivery
from udpgame.protocol.handshake import Request
from udpgame.protocol.outage import INITIAL_WINDOW, USUAL_REPORT_SECONDS, WINDOW_GROWTH
from udpgame.protocol.wire import MAX_DATAGRAM
from udpgame.server.core import SHUTDOWN_SECONDS
from udpgame.server.settings import Settings

TICKS = 90
LONGEST_SECONDS = 14.0
"""Faults go on for about TICKS ticks or this long, whichever is less, so that each seed runs quickly."""

GOOD_LINK = parse_two_way("delay 10ms")
INTERRUPTIONS_CHANCE = 1 / 6
"""The share of scenarios that have a second part, with clients that reconnect. It lasts much longer."""
NARROW_CHANCE, NARROW_SECONDS = 0.15, 12.0

FaultKind = Literal["leaves", "crashes", "roams", "is cut off", "is suspended", "is under a replay attack"]
_FAULT_CHANCES: dict[FaultKind, float] = {
    "leaves": 0.3,
    "crashes": 0.15,
    "roams": 0.35,
    "is cut off": 0.35,
    "is suspended": 0.1,
    "is under a replay attack": 0.4,
}
"""The chance of each for a client. In a replay attack, another address sends copies of its datagrams."""


class Fault(NamedTuple):
    time: float
    kind: FaultKind
    seconds: float


InterruptionKind = Literal["is cut off", "hears nothing", "is suspended", "is killed", "is stopped"]


class Interruption(NamedTuple):
    """A fault in the second part. A server that is killed or stopped starts again after `seconds`."""

    time: float
    client: str
    """Empty for the server."""
    kind: InterruptionKind
    seconds: float


class ClientPlan(NamedTuple):
    time: float
    request: Request
    lockstep: bool
    faults: tuple[Fault, ...]


@dataclass(frozen=True)
class Scenario:
    seed: int
    settings: Settings
    period: float
    link: TwoWaySpec
    padding: int
    """Bytes added to each snapshot, to make it span datagrams."""
    seconds: float
    """How long faults go on. Then either the link becomes good or the server shuts down."""
    clients: tuple[ClientPlan, ...]
    pause: tuple[float, float] | None
    shuts_down: bool
    interruptions: tuple[Interruption, ...] = ()
    longest_queue: float = math.inf
    """Seconds. It is finite on a narrow link with a long queue, which congestion control must keep short."""

    def __str__(self) -> str:
        settings = self.settings
        server = (
            f"{settings.game}, seed {self.seed}, period {self.period:g} s, timeout {settings.timeout:g} s, "
            f"delivery {settings.delivery}, {settings.bots} server bots, {self.padding} bytes of padding"
        )
        timeline = (f"{time:7.2f} s  {text}" for time, text in sorted(self._timeline()))
        interruptions = [
            f"{time:7.2f} s  {client or 'the server'} {kind} for {seconds:.2f} s"
            for time, client, kind, seconds in self.interruptions
        ]
        second_part = (
            ["then, on a new server, with clients that reconnect:", *interruptions] if interruptions else []
        )
        return "\n".join([server, str(self.link), *timeline, *second_part])

    def _timeline(self) -> Iterator[tuple[float, str]]:
        for time, request, lockstep, faults in self.clients:
            how = f"{request.role} in {request.room or 'any room'}, delivery {request.delivery}"
            yield time, f"{request.name} joins to {how}{', in lockstep' if lockstep else ''}"
            for time, kind, seconds in faults:
                lasting = f" for {seconds:.2f} s" if kind.startswith("is ") else ""
                yield time, f"{request.name} {kind}{lasting}"
        if self.pause:
            yield self.pause[0], f"the server is paused for {self.pause[1]:.2f} s"
        yield self.seconds, "the server shuts down" if self.shuts_down else "the link recovers"


def draw_scenario(game_name: str, seed: int) -> Scenario:
    game = find_game(game_name)
    draw = Random(f"story {seed}")  # Changing this text would change what every seed means.
    timeout = draw.choice((1.0, 2.0, 2.0, 3.0, 10.0))
    period = draw.choices((game.period, 0.05, 0.1, 0.25, 1.5 * timeout), (6, 3, 5, 5, 1))[0]
    seconds = max(2.0, min(TICKS * period, LONGEST_SECONDS) * draw.uniform(0.5, 1.2))
    settings = Settings(
        seed=str(seed),
        game=game.name,
        options={game.name: {"period": period}},
        timeout=timeout,
        secret=draw.choice((b"", b"shared")),
        bots=draw.choice((0, 0, 2)),
        delivery=_draw_delivery(draw),
        record=draw.random() < 0.2,
    )
    link = parse_two_way(_draw_link(draw), up=_draw_link(draw) if draw.random() < 0.3 else None)
    padding = draw.randrange(MAX_DATAGRAM - 100, 3 * MAX_DATAGRAM) if draw.random() < 0.2 else 0
    times = [
        0.0,
        *sorted(draw.choice((0.0, draw.uniform(0, 0.7 * seconds))) for _ in range(draw.randint(0, 4))),
    ]
    clients = tuple(_draw_client(draw, n, time, seconds, timeout) for n, time in enumerate(times, 1))
    pause = None
    if draw.random() < 0.25:
        pause = draw.uniform(0, seconds), draw.uniform(0, 2 * timeout)
        seconds = max(seconds, sum(pause) + 0.5)
    shuts_down = draw.random() < 0.3
    interruptions = (
        tuple(sorted(_draw_interruptions(draw, timeout))) if draw.random() < INTERRUPTIONS_CHANCE else ()
    )
    scenario = Scenario(
        seed, settings, period, link, padding, seconds, clients, pause, shuts_down, interruptions
    )
    return (
        _on_a_narrow_link(scenario, draw) if not interruptions and draw.random() < NARROW_CHANCE else scenario
    )


def _draw_interruptions(draw: Random, timeout: float) -> Iterator[Interruption]:
    for _ in range(draw.randint(1, 4)):
        kind: InterruptionKind = draw.choice(("is cut off", "hears nothing", "is suspended"))
        yield Interruption(
            draw.uniform(0, 8), f"returner-{draw.randint(1, 4)}", kind, draw.uniform(0, timeout + 20)
        )
    time = 0.0
    for _ in range(draw.randint(0, 2)):
        kind = draw.choice(("is killed", "is stopped"))
        time, seconds = time + draw.uniform(0, 6), draw.choice((0.1, 1.0, draw.uniform(0, timeout + 8)))
        yield Interruption(time, "", kind, seconds)
        time += seconds + SHUTDOWN_SECONDS + 0.3


def _on_a_narrow_link(scenario: Scenario, draw: Random) -> Scenario:
    delay, kbit = draw.choice((10, 50, 50, 150, 650)), draw.choice((20, 30, 56, 128))
    link = parse_two_way(f"delay {delay}ms loss {draw.choice((0, 0, 2, 10))}% rate {kbit}kbit 28")
    clients = tuple(
        plan._replace(request=replace(plan.request, delivery=Delivery.ADAPTIVE)) for plan in scenario.clients
    )
    # A sender may fill its window before a report can slow it, and may then add a snapshot and a goodbye.
    first_window = (INITIAL_WINDOW + 2 * scenario.padding) * 8 / (kbit * 1000)
    return replace(
        scenario,
        settings=replace(scenario.settings, delivery=Delivery.ADAPTIVE, timeout=10.0),
        link=link,
        clients=clients,
        seconds=max(scenario.seconds, NARROW_SECONDS),
        longest_queue=first_window + WINDOW_GROWTH * (2 * delay / 1000 + USUAL_REPORT_SECONDS),
    )


def _draw_delivery(draw: Random) -> Delivery:
    return draw.choices((Delivery.ADAPTIVE, Delivery.REPEAT, Delivery.ONCE), (8, 1, 1))[0]


def _draw_link(draw: Random) -> str:
    if draw.random() < 0.1:
        # Behind the default queue of 1,000, a slow link can hold a goodbye for minutes.
        return f"{draw.choice(sorted(PRESETS))} limit 30"
    delay = draw.choice((1, 10, 50, 50, 150, 400))
    bursts = f"loss gemodel {draw.randint(1, 15)}% {draw.randint(10, 60)}%"
    phrases = {
        f"{draw.randint(1, delay)}ms": 0.5,
        draw.choice((f"loss {draw.randint(1, 60)}%", f"loss {draw.randint(1, 35)}%", bursts)): 0.85,
        f"duplicate {draw.randint(1, 30)}%": 0.3,
        f"corrupt {draw.randint(1, 20)}%": 0.3,
        f"reorder {draw.randint(1, 50)}%": 0.3,
        f"rate {draw.choice((32, 128, 1000))}kbit limit {draw.randint(3, 30)}": 0.15,
    }
    return " ".join(
        [f"delay {delay}ms", *(text for text, chance in phrases.items() if draw.random() < chance)]
    )


def _draw_client(draw: Random, number: int, time: float, seconds: float, timeout: float) -> ClientPlan:
    request = Request(
        name=f"client-{number}",
        room=draw.choice(("", "", "", "den")),
        role="watch" if number > 1 and draw.random() < 0.2 else "play",
        delivery=_draw_delivery(draw),
    )
    faults = (
        Fault(draw.uniform(time, seconds), kind, draw.uniform(0, 1.5 * timeout))
        for kind, chance in _FAULT_CHANCES.items()
        for _ in range(2 if kind == "roams" else 1)
        if draw.random() < chance
    )
    return ClientPlan(time, request, draw.random() < 0.15, tuple(sorted(faults)))
