"""shooter's heads-up display (HUD): the status bars in the headline, and the banners between fights."""

import math

from udpgame.games import Color, Line, Moment, Span, Style, Viewport
from udpgame.games.shooter.codec import ShipView, ShooterView
from udpgame.games.shooter.renderer import ship_style
from udpgame.games.shooter.rules import PHASE_SECONDS, RETRY_AFTER
from udpgame.games.shooter.ship import RESPAWN_TICKS
from udpgame.games.shooter.world import SECOND

LETTERS = {
    "A": ("▄▀▄", "█▀█", "▀ ▀"),
    "C": ("▄▀▀", "█  ", " ▀▀"),
    "D": ("█▀▄", "█ █", "▀▀ "),
    "E": ("█▀▀", "█▀ ", "▀▀▀"),
    "F": ("█▀▀", "█▀ ", "▀  "),
    "I": ("▀█▀", " █ ", "▀▀▀"),
    "O": ("▄▀▄", "█ █", " ▀ "),
    "R": ("█▀▄", "█▀▄", "▀ ▀"),
    "T": ("▀█▀", " █ ", " ▀ "),
    "V": ("█   █", " █ █ ", "  ▀  "),
    "Y": ("█ █", " █ ", " ▀ "),
}
BOLD, GRAY = Style(bold=True), Style("gray")
BLANK: Line = (Span(""),)
PROMPT_COLUMNS = 36
"""The width of the longest retry prompt, so that the defeat screen keeps its size."""


def headline(moment: Moment[ShooterView], viewport: Viewport) -> Line:
    view, me = moment.view, moment.view.ship(moment.me)
    spans = [*_ship_status(me, view, viewport)] if me else []
    if view.boss_health:
        spans += [Span("Boss ", Style("red", bold=True)), *_bar(view.boss_health, "red", viewport, 10)]
    else:
        spans += [Span(f"Level {view.level} "), *_bar(view.progress, "blue", viewport, 10)]
    return tuple(spans)


def banner(moment: Moment[ShooterView], viewport: Viewport) -> tuple[Line, ...]:
    view = moment.view
    if view.phase == "intro":
        title = (Span(f"LEVEL {view.level}", Style("cyan", bold=True)),), (Span(view.level_name),)
        teach = view.level == 1 and not (viewport.pixels or moment.spectator)
        tip = (
            "Hold keys to move and fire" if viewport.reports_releases else "Fire, then move: the gun stays on"
        )
        return (*title, BLANK, (Span(tip, Style("yellow")),)) if teach else title
    if view.phase == "warning":
        return ((Span("WARNING", Style("red", bold=view.phase_age // 8 % 2 == 0)),),)
    if view.phase == "cleared" and view.phase_age > 3 * SECOND // 2:
        return (Span(f"LEVEL {view.level} CLEARED", Style("green", bold=True)),), (Span("Health restored"),)
    if view.phase == "victory":
        return *_title("VICTORY", "green", viewport), *_ranking(moment)
    if view.phase == "defeat" and view.phase_age > SECOND // 2:
        left = PHASE_SECONDS["defeat"] * SECOND - view.phase_age
        offer = f"Press space to retry level {view.level} ({_seconds(left)} s)"
        # Hide the prompt a little early, because the last snapshot stays on screen after the game ends.
        in_time = view.phase_age >= RETRY_AFTER and left > SECOND // 3
        ready = in_time and not moment.spectator and view.ship(moment.me)
        prompt = Span((offer if ready else "").ljust(PROMPT_COLUMNS), BOLD)
        return *_title("DEFEAT", "red", viewport), *_ranking(moment), BLANK, (prompt,)
    return ()


def _ship_status(me: ShipView, view: ShooterView, viewport: Viewport) -> Line:
    score = Span(f" {me.score:>5} pts  ", BOLD)
    if not me.health:
        wait = "" if view.phase == "defeat" else f": back in {_seconds(RESPAWN_TICKS - me.down)} s"
        return Span(f"Shot down{wait}".ljust(28), Style("red", bold=True)), score
    color: Color = "green" if me.health > 50 else "yellow" if me.health > 20 else "red"
    if me.shield:
        shield = Span(f"Shield {_seconds(me.shield)}s ", Style("cyan", bold=True))
    elif me.recharge:
        shield = Span(f"shield {_seconds(me.recharge)}s".ljust(10), GRAY)
    else:
        shield = Span("Shield (s)", Style("cyan"))
    lock = Span(" auto" if me.locked else "     ", Style("yellow"))
    return (
        Span(f"{me.health:>3} ", Style(color)),
        *_bar(me.health, color, viewport),
        Span(" "),
        shield,
        lock,
        score,
    )


def _bar(percent: int, color: Color, viewport: Viewport, length: int = 8) -> Line:
    full = min(math.ceil(percent * length / 100), length)
    on, off = "█░" if viewport.unicode and not viewport.classic else "#."
    return Span(on * full, Style(color)), Span(off * (length - full), GRAY)


def _title(word: str, color: Color, viewport: Viewport) -> list[Line]:
    if viewport.unicode and not viewport.classic and not viewport.pixels:
        rows = [" ".join(LETTERS[letter][row] for letter in word) for row in range(3)]
        return [(Span(row, Style(color, bold=True)),) for row in rows]
    return [(Span(word, Style(color, bold=True)),), BLANK]


def _ranking(moment: Moment[ShooterView]) -> list[Line]:
    return [
        (Span(f"{moment.name(ship.id)[:16]:<16}", ship_style(moment, ship.id)), Span(f"{ship.score:>7}"))
        for ship in sorted(moment.view.ships, key=lambda ship: -ship.score)
    ]


def _seconds(ticks: int) -> int:
    return math.ceil(ticks / SECOND)
