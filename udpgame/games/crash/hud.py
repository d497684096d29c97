"""crash's heads-up display (HUD): the headline, the panels and the banner."""

import math

from udpgame.games import Line, Moment, Panel, Span, Style
from udpgame.games.crash.car import FULL_HEALTH, TOP_SPEED
from udpgame.games.crash.codec import CarView, CrashView
from udpgame.games.crash.themes import CAR_COLORS, Theme
from udpgame.games.crash.world import CARS

BOLD, DIM = Style(bold=True), Style(dim=True)
HEALTH_STEPS = 10
LOW_HEALTH = 25


def car_style(car: CarView, me: int) -> Style:
    return Style(CAR_COLORS[car.number - 1], bold=car.id == me) if car.health else Style("gray")


def headline(moment: Moment[CrashView]) -> Line:
    view = moment.view
    driver, car = view.driver(moment.me), view.car(moment.me)
    spans = [Span(f"Score {moment.standings.get(driver.id, driver.score):.0f}  ", BOLD)] if driver else []
    if view.phase == "driving":
        minutes, seconds = divmod(math.ceil(view.seconds_left), 60)
        spans.append(Span(f"{minutes}:{seconds:02}  "))
    if view.phase in ("countdown", "driving") and not (car and car.health) and (prompt := _prompt(moment)):
        spans += [Span("Wrecked. " if car else "Watching. ", Style("red", bold=True)), Span(prompt)]
    return tuple(spans)


def panels(moment: Moment[CrashView], theme: Theme) -> tuple[Panel, ...]:
    view = moment.view
    cars = Panel("Cars", tuple(line for car in view.cars for line in _status_lines(moment, car, theme)))
    roster = tuple(
        (
            Span("ready ", Style("green")) if driver.ready else Span("  ... ", DIM),
            Span(moment.name(driver.id)),
        )
        for driver in view.drivers
        if not view.car(driver.id)
    )
    return tuple(panel for panel in (cars, Panel("Next round", roster)) if panel.lines)


def banner(moment: Moment[CrashView]) -> tuple[Line, ...]:
    view = moment.view
    seconds = math.ceil(view.seconds_left)
    if view.phase == "driving":
        return ()
    if view.phase == "countdown":
        return ((Span(f"  {seconds}  ", BOLD),),)
    if view.phase == "over":
        title, detail = _result(moment), ""
    else:
        ready = sum(driver.ready for driver in view.drivers)
        title = Span("Waiting for players", BOLD)
        detail = f"{ready} of {len(view.drivers) if view.named else CARS} ready"
        if ready and not view.named:
            detail += f"; bots fill in after {seconds} s"
        elif ready:
            detail += f"; they start in {seconds} s"
    return ((title,), *((Span(text),) for text in (detail, _prompt(moment)) if text))


def _result(moment: Moment[CrashView]) -> Span:
    winner = moment.view.car(moment.view.winner)
    if winner is None:
        return Span("A draw!", BOLD)
    text = (
        "You win!" if winner.id == moment.me and not moment.spectator else f"{moment.name(winner.id)} wins!"
    )
    return Span(text, Style(CAR_COLORS[winner.number - 1], bold=True))


def _prompt(moment: Moment[CrashView]) -> str:
    driver = moment.view.driver(moment.me)
    if driver is None or moment.spectator or moment.view.in_match:
        return ""
    if driver.ready:
        return "" if moment.view.phase == "waiting" else "You are in the next round"
    return "Enter: play again" if moment.view.car(moment.me) else "Enter: ready for the next round"


def _status_lines(moment: Moment[CrashView], car: CarView, theme: Theme) -> tuple[Line, ...]:
    style = car_style(car, moment.me)
    you = "(you) " if car.id == moment.me and not moment.spectator else ""
    name = (Span(f"{car.number} {you}{moment.name(car.id)}", style),)
    if not car.health:
        return name, (Span("  wrecked", DIM),), ()
    bar = _bar(math.ceil(car.health * HEALTH_STEPS / FULL_HEALTH), HEALTH_STEPS, theme)
    health = Span(f"  {bar} {car.health:>3}", Style("red", bold=True) if car.health <= LOW_HEALTH else style)
    speed = ">" * car.speed + " " * (TOP_SPEED - car.speed)
    return name, (health,), (Span(f"  speed {speed} {theme.bomb}x{car.bombs}"),)


def _bar(steps: int, length: int, theme: Theme) -> str:
    full, empty = theme.bar_characters
    return full * steps + empty * (length - steps)
