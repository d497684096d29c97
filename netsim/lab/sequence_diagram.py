"""A sequence diagram, as SVG. Time runs down the page, to scale, between the client and the server."""

import math
import re
import textwrap
from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

from netsim.lab.events import Datagram, Event, Step
from netsim.lab.excerpts import Excerpt
from netsim.link.model import Fate
from udpgame.protocol.trace import describe

WIDTH, AXIS_X, CLIENT_X, SERVER_X = 1140, 62, 400, 720
LINE_HEIGHT, LEAST_HEIGHT, MOST_HEIGHT, LABEL_GAP = 16, 420, 30_000, 26
NOTE_LETTERS = 150
LOST_AT = 0.55
"""How far across a lost datagram is drawn."""
# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = {"up": "#0072B2", "down": "#009E73", "lost": "#D55E00", "step": "#111111", "other": "#8c8c8c"}


class Mark(NamedTuple):
    """Something that happens at one end, with a label in that end's margin."""

    time: float
    x: int
    text: str
    colour: str


def draw_diagram(excerpt: Excerpt, notes: Sequence[str]) -> str:
    events, start = excerpt.events, excerpt.events[0].time
    marks = [_mark(event, excerpt.key) for event in events]
    notes = [line for note in notes for line in textwrap.wrap(note, NOTE_LETTERS, max_lines=3)]
    top = 120 + LINE_HEIGHT * len(notes)
    # A keystroke's diagram ends with its view. Datagrams that are still on their way run off the bottom.
    end = events[-1].time if excerpt.key else max(map(_end_of, events))
    seconds = max(end - start, 0.001)
    busiest = max(sum(mark.x == x for mark in marks) for x in (CLIENT_X, SERVER_X))
    scale = _Scale(start, top, min(max(LEAST_HEIGHT, 1.5 * LINE_HEIGHT * busiest), MOST_HEIGHT) / seconds)

    labels = [placed for x in (CLIENT_X, SERVER_X) for placed in _place(marks, x, scale)]
    bottom = max(scale.y(end), *(y for _, y in labels)) + 24
    flights = _usual_flights(events)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom:.0f}" '
        f'viewBox="0 0 {WIDTH} {bottom:.0f}" font-family="sans-serif" font-size="12">',
        f"<title>{_xml(excerpt.title)}</title>",
        *(_arrowhead(name, colour) for name, colour in COLOURS.items()),
        '<rect width="100%" height="100%" fill="white"/>',
        *_heading(excerpt, notes, top, bottom),
        *_time_axis(scale, seconds, 0 if excerpt.key else start),
        *(
            part
            for event in events
            if isinstance(event, Datagram)
            for part in _arrows(event, _colour(event, excerpt.key), flights[event.direction], scale)
        ),
        *(part for mark, y in labels for part in _label(mark, scale.y(mark.time), y)),
        "</svg>\n",
    ]
    return "\n".join(parts)


class _Scale(NamedTuple):
    start: float
    top: float
    pixels_per_second: float

    def y(self, time: float) -> float:
        return self.top + (time - self.start) * self.pixels_per_second


def _end_of(event: Event) -> float:
    arrivals = [fate.time for fate in event.fates if not fate.drop] if isinstance(event, Datagram) else []
    return max([event.time, *arrivals])


def _usual_flights(events: Sequence[Event]) -> dict[str, float]:
    """A lost datagram never arrives, so it is drawn with the slope of the quickest that did."""
    datagrams = [event for event in events if isinstance(event, Datagram) and _end_of(event) > event.time]
    return {
        way: min((_end_of(each) - each.time for each in datagrams if each.direction == way), default=0)
        for way in ("up", "down")
    }


def _colour(event: Event, key: Step | None) -> str:
    """Grey for whatever neither carries a command nor answers it. With a key, only its command counts."""
    if isinstance(event, Step):
        return "step" if event.command >= (key.command if key else 1) else "other"
    facts = describe(event.data)
    carries = isinstance(command := facts.get("command"), int) and command >= (key.command if key else 0)
    return event.direction if carries else "other"


def _mark(event: Event, key: Step | None) -> Mark:
    if isinstance(event, Datagram):
        x, text = CLIENT_X if event.direction == "up" else SERVER_X, _name_of(event)
        if all(damages := [_damage(event, fate) for fate in event.fates]):
            colour = "other" if _colour(event, key) == "other" else "lost"
            return Mark(event.time, x, f"{text}: {damages[0]}", colour)
    elif event.kind == "key":
        x, text = CLIENT_X, f'key "{event.action[:18]}" is command {event.command}'
    elif event.kind == "tick":
        x, text = SERVER_X, f"tick {event.tick}" + (f" runs command {event.command}" if event.command else "")
    else:
        confirms = f" confirms command {event.command}" if event.command else ""
        x, text = CLIENT_X, f"view of tick {event.tick}{confirms}"
    return Mark(event.time, x, text, _colour(event, key))


def _damage(datagram: Datagram, fate: Fate) -> str:
    return f"dropped by {fate.drop}" if fate.drop else "corrupted" if fate.data != datagram.data else ""


def _name_of(datagram: Datagram) -> str:
    facts = describe(datagram.data)
    name = str(facts["kind"]).upper()
    if "tick" in facts:
        part = "" if facts["part"] == "1 of 1" else f", part {facts['part']}"
        return f"{name} {facts['tick']}{part}, ack {facts['command']}, {facts['bytes']} B"
    number = f" {facts['command']}" if "command" in facts else ""
    return f"{name}{number}, {facts['bytes']} B"


def _place(marks: Sequence[Mark], x: int, scale: _Scale) -> Iterator[tuple[Mark, float]]:
    """Each label is level with its time, or else just under the one before."""
    y = -math.inf
    for mark in marks:
        if mark.x == x:
            y = max(scale.y(mark.time), y + LINE_HEIGHT)
            yield mark, y


def _label(mark: Mark, event_y: float, y: float) -> Iterator[str]:
    outward, colour = -1 if mark.x == CLIENT_X else 1, COLOURS[mark.colour]
    yield _line(mark.x, event_y, mark.x + outward * (LABEL_GAP - 4), y, "#c4c4c4")
    if bold := mark.colour == "step":
        yield f'<circle cx="{mark.x}" cy="{event_y:.1f}" r="4.5" fill="{colour}"/>'
    anchor = "end" if outward < 0 else "start"
    yield _text(mark.x + outward * LABEL_GAP, y + 4, mark.text, colour, anchor, bold)


def _arrows(datagram: Datagram, colour: str, usual_flight: float, scale: _Scale) -> Iterator[str]:
    """One for each of its fates: a datagram that the link duplicates has two."""
    x1, x2 = (CLIENT_X, SERVER_X) if datagram.direction == "up" else (SERVER_X, CLIENT_X)
    y1, width = scale.y(datagram.time), f'stroke-width="{0.8 if colour == "other" else 1.8}"'
    for fate in datagram.fates:
        if not _damage(datagram, fate):
            yield _line(
                x1, y1, x2, scale.y(fate.time), COLOURS[colour], f'{width} marker-end="url(#{colour})"'
            )
            continue
        arrival = datagram.time + usual_flight if fate.drop else fate.time
        x, y = x1 + LOST_AT * (x2 - x1), y1 + LOST_AT * (scale.y(arrival) - y1)
        lost = COLOURS["other" if colour == "other" else "lost"]
        yield _line(x1, y1, x, y, lost, f'{width} stroke-dasharray="5 3"')
        yield f'<path d="M{x - 4:.1f} {y - 4:.1f}l8 8m0 -8l-8 8" stroke="{lost}" stroke-width="2"/>'


def _heading(excerpt: Excerpt, notes: Sequence[str], top: float, bottom: float) -> Iterator[str]:
    yield f'<g font-size="17">{_text(16, 28, excerpt.title, COLOURS["step"], bold=True)}</g>'
    if key := excerpt.key:
        legend = (
            f"Time 0 is {key.time:.3f} s into the run. Grey neither carries this command nor confirms it."
        )
    else:
        legend = "Blue is a command, and green a snapshot or a receipt. Datagrams sent earlier are not drawn."
    for row, note in enumerate([*notes, legend]):
        yield _text(16, 50 + LINE_HEIGHT * row, note, "#444444")
    for x, name in (CLIENT_X, f"client {excerpt.events[0].client}"), (SERVER_X, "server"):
        yield _text(x, top - 26, name, COLOURS["step"], "middle", bold=True)
        yield _line(x, top - 18, x, bottom, COLOURS["step"], 'stroke-width="1.5"')


def _time_axis(scale: _Scale, seconds: float, first: float) -> Iterator[str]:
    """In ms from 0, or else in the run's seconds from `first`."""
    steps = (digit * 10.0**power for power in range(-4, 6) for digit in (1, 2, 5))
    step = next(step for step in steps if step * scale.pixels_per_second >= 45)
    for index in range(math.ceil(first / step), math.floor((first + seconds) / step) + 1):
        y = scale.y(scale.start + index * step - first)
        label = f"{index * step:.7g} s" if first else f"{1000 * index * step:,.7g} ms"
        yield _line(CLIENT_X, y, SERVER_X, y, "#ececec")
        yield _line(AXIS_X + 4, y, AXIS_X + 10, y, "#444444")
        yield _text(AXIS_X, y + 4, label, "#444444", "end")


def _arrowhead(name: str, colour: str) -> str:
    size = 'markerUnits="userSpaceOnUse" markerWidth="10" markerHeight="8" refX="10" refY="4"'
    return f'<marker id="{name}" {size} orient="auto"><path d="M0 0L10 4L0 8z" fill="{colour}"/></marker>'


def _line(x1: float, y1: float, x2: float, y2: float, colour: str, more: str = "") -> str:
    return f'<line x1="{x1:.1f}" y1="{y1:.1f}" x2="{x2:.1f}" y2="{y2:.1f}" stroke="{colour}" {more}/>'


def _text(x: float, y: float, text: str, colour: str, anchor: str = "start", bold: bool = False) -> str:
    style = f'fill="{colour}" text-anchor="{anchor}"' + (' font-weight="bold"' if bold else "")
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{_xml(text)}</text>'


def _xml(text: str) -> str:
    """XML has no way to write a control character, which a file's name may hold."""
    return escape(re.sub(r"[\x00-\x1f\ufffe\uffff]", "?", text))
