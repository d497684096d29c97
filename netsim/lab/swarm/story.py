"""Everything that a seed decides: the server, the link, who comes, and what befalls them."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import Literal, NamedTuple

from netsim.link.grammar import parse_two_way
from netsim.link.presets import PRESETS
from netsim.link.spec import TwoWaySpec
from udpgame.games.registry import find_game
from udpgame.protocol.handshake import Request
from udpgame.protocol.redundancy import Delivery
from udpgame.protocol.wire import MAX_DATAGRAM
from udpgame.server.settings import Settings

TICKS = 90
LONGEST_SECONDS = 14.0
"""A story's storm lasts about that many ticks or this long, whichever is less, so that seeds are cheap."""

Mishap = Literal["leaves", "crashes", "roams", "is cut off", "is suspended", "is imitated"]
_MISHAPS: dict[Mishap, float] = {
    "leaves": 0.3,
    "crashes": 0.15,
    "roams": 0.35,
    "is cut off": 0.35,
    "is suspended": 0.1,
    "is imitated": 0.4,
}
"""With the chance that each befalls a client. An imitator sends copies of its datagrams from elsewhere."""


class Incident(NamedTuple):
    time: float
    mishap: Mishap
    seconds: float


class Visitor(NamedTuple):
    time: float
    request: Request
    lockstep: bool
    incidents: tuple[Incident, ...]


@dataclass(frozen=True)
class Story:
    seed: int
    settings: Settings
    period: float
    link: TwoWaySpec
    ballast: int
    """Bytes added to each snapshot, to make it span datagrams."""
    seconds: float
    """The length of the storm. After it the link is good, unless the server shuts down there and then."""
    visitors: tuple[Visitor, ...]
    pause: tuple[float, float] | None
    shuts_down: bool

    def __str__(self) -> str:
        settings = self.settings
        server = (
            f"{settings.game}, seed {self.seed}, period {self.period:g} s, timeout {settings.timeout:g} s, "
            f"delivery {settings.delivery}, {settings.bots} fillers, {self.ballast} bytes of ballast"
        )
        timeline = (f"{time:7.2f} s  {text}" for time, text in sorted(self._timeline()))
        return "\n".join([server, str(self.link), *timeline])

    def _timeline(self) -> Iterator[tuple[float, str]]:
        for time, request, lockstep, incidents in self.visitors:
            how = f"{request.role} in {request.room or 'any room'}, delivery {request.delivery}"
            yield time, f"{request.name} comes to {how}{', in lockstep' if lockstep else ''}"
            for time, mishap, seconds in incidents:
                lasting = f" for {seconds:.2f} s" if mishap.startswith("is ") else ""
                yield time, f"{request.name} {mishap}{lasting}"
        if self.pause:
            yield self.pause[0], f"the server is paused for {self.pause[1]:.2f} s"
        yield self.seconds, "the server shuts down" if self.shuts_down else "the link recovers"


def draw_story(game_name: str, seed: int) -> Story:
    game = find_game(game_name)
    draw = Random(f"story {seed}")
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
    ballast = draw.randrange(MAX_DATAGRAM - 100, 3 * MAX_DATAGRAM) if draw.random() < 0.2 else 0
    times = [
        0.0,
        *sorted(draw.choice((0.0, draw.uniform(0, 0.7 * seconds))) for _ in range(draw.randint(0, 4))),
    ]
    visitors = tuple(_draw_visitor(draw, n, time, seconds, timeout) for n, time in enumerate(times, 1))
    pause = None
    if draw.random() < 0.25:
        pause = draw.uniform(0, seconds), draw.uniform(0, 2 * timeout)
        seconds = max(seconds, sum(pause) + 0.5)
    return Story(seed, settings, period, link, ballast, seconds, visitors, pause, draw.random() < 0.3)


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


def _draw_visitor(draw: Random, number: int, time: float, seconds: float, timeout: float) -> Visitor:
    request = Request(
        name=f"client-{number}",
        room=draw.choice(("", "", "", "den")),
        role="watch" if number > 1 and draw.random() < 0.2 else "play",
        delivery=_draw_delivery(draw),
    )
    incidents = (
        Incident(draw.uniform(time, seconds), mishap, draw.uniform(0, 1.5 * timeout))
        for mishap, chance in _MISHAPS.items()
        for _ in range(2 if mishap == "roams" else 1)
        if draw.random() < chance
    )
    return Visitor(time, request, draw.random() < 0.15, tuple(sorted(incidents)))
