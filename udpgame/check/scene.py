"""Checks of the scenes that a frontend makes."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, product
from typing import get_args

from udpgame.check.checked_simulation import SPECTATOR, WIDE_LETTER, who
from udpgame.check.errors import ContractError, noting, require
from udpgame.check.recording import contents, recorded_moments
from udpgame.games import Color, Entity, Line, Panel, Scene, Span, Style, Viewport, load_sprites
from udpgame.games.game import AnyGame

SIZES = ((54, 20), (1, 1), (7, 3), (78, 20), (500, 200))
LOOKS = (Viewport(), Viewport(unicode=False), Viewport(pixels=True), Viewport(classic=True, unicode=False))
VIEWPORTS = [replace(look, columns=columns, rows=rows) for (columns, rows), look in product(SIZES, LOOKS)]
COLORS = get_args(Color)
CLOCK_START = 1000.25
"""A frontend must not assume that its clock starts at 0."""


def any_viewport(game: AnyGame) -> None:
    list(_scenes(game, VIEWPORTS))


def ascii_on_request(game: AnyGame) -> None:
    for scene in _scenes(game, [Viewport(unicode=False), Viewport(unicode=False, classic=True)]):
        others = {letter for letter in _text_of(scene) if not letter.isascii()} - {WIDE_LETTER}
        require(not others, f"viewport.unicode was false, but the scene has {' '.join(sorted(others))}")


def _scenes(game: AnyGame, viewports: list[Viewport]) -> Iterator[Scene]:
    in_turn = cycle(viewports)
    for player, moments in recorded_moments(game, every=23).items():
        frontend = game.frontend()
        for moment in moments:
            now, before = CLOCK_START + moment.tick * game.period, contents(game, moment.view)
            with noting(f"as {who(player)} saw tick {moment.tick}"):
                frontend.observe(moment, now)
            # A spectator may follow somebody, who may have gone.
            for me in (0, 1, moment.tick % 5) if player == SPECTATOR else (player,):
                viewport = next(in_turn)
                with noting(f"as {who(player)} drew tick {moment.tick}, with moment.me {me} and {viewport}"):
                    scene = frontend.scene(replace(moment, me=me), viewport, now)
                    check_drawable(game, scene, now)
                yield scene
            require(contents(game, moment.view) == before, "the frontend changed the view, which is shared")


def check_drawable(game: AnyGame, scene: Scene, now: float) -> None:
    require(isinstance(scene, Scene), f"scene must return a Scene, not {type(scene).__name__}")
    require(min(scene.width, scene.height, *scene.scale) > 0, "a scene's size and scale must be over 0")
    require(scene.expires is None or scene.expires > now, "Scene.expires must be later than now")
    require(all(map(math.isfinite, scene.focus or ())), f"Scene.focus is not finite: {scene.focus}")
    require(isinstance(scene.entities, tuple | list), "Scene.entities must be a tuple")
    sprites = {"", *(load_sprites(game.sprites) if game.sprites else ())}
    for entity in scene.entities:
        if problem := _problem_with(entity, sprites):
            raise ContractError(f"{problem}: {entity!r:.200}")
    repeated = [id for id, count in Counter(entity.id for entity in scene.entities).items() if count > 1]
    require(not repeated, f"each entity needs an id of its own, but several have {repeated[:5]}")
    require(all(isinstance(panel, Panel) for panel in scene.panels), "Scene.panels must hold Panels")
    for line in _lines_of(scene):
        is_line = isinstance(line, tuple | list) and all(isinstance(span, Span) for span in line)
        require(is_line, f'a line is a tuple of Spans, such as (Span("text"),), not {line!r:.60}')
        for span in line:
            require(isinstance(span.text, str), f"a span's text must be a str: {span}")
            require(_is_style(span.style), f"a style is a Style, with a colour of {COLORS}: {span}")
    require(min(_text_of(scene), default=" ") >= " ", "a scene's text has a control character, such as \\n")


def _problem_with(entity: Entity, sprites: set[str]) -> str:
    if not isinstance(entity, Entity):
        return "Scene.entities must hold Entities"
    if not isinstance(entity.id, int):
        return "an entity's id must be an int"
    if not all(map(math.isfinite, (entity.x, entity.y, entity.width, entity.height))):
        return "an entity's position and size must be finite"
    if not (isinstance(entity.art, tuple) and all(isinstance(row, str) for row in entity.art)):
        return 'art is a tuple of rows, such as ("()",)'
    if not _is_style(entity.style):
        return f"a style is a Style, with a colour of {COLORS}"
    return "" if entity.sprite in sprites else "Game.sprites has no such sprite"


def _is_style(style: object) -> bool:
    return isinstance(style, Style) and style.color in COLORS


def _lines_of(scene: Scene) -> list[Line]:
    return [scene.headline, *scene.banner, *(line for panel in scene.panels for line in panel.lines)]


def _text_of(scene: Scene) -> str:
    spans = [span.text for line in _lines_of(scene) for span in line]
    art = [row for entity in scene.entities for row in entity.art]
    return "".join([*spans, *art, *(panel.title for panel in scene.panels)])
