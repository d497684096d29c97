"""Enlarging a scene for a large terminal. A cell counts as two pixels, one above the other."""

import math
import re
from dataclasses import replace
from functools import lru_cache

from udpgame.app.text import text_width
from udpgame.games import Scene, Viewport

USUAL_ROWS = Viewport().rows
HALF_BLOCKS = " ▀▄█"
WORD = re.compile(r"[0-9A-NP-Z]{2,}|[\[<][\w+][\]>]|[^\x00-\u2fff]")
"""Such as a car's number, [P] or an emoji. Repeating its characters would garble it. An O is a wheel."""


def enlarged(scene: Scene, viewport: Viewport) -> Scene:
    """As large as fits, if the scene allows it. A terminal of the usual size never enlarges anything."""
    if not scene.zoom_step or viewport.classic:
        return scene
    across, down = scene.scale
    most = min(
        viewport.columns / (scene.width * across), viewport.rows / max(scene.height * down, USUAL_ROWS)
    )
    if (zoom := math.floor(most / scene.zoom_step) * scene.zoom_step) <= 1:
        return scene
    entities = (
        each._replace(art=enlarge_art(each.art, zoom)) if each.sprite else each for each in scene.entities
    )
    return replace(scene, entities=tuple(entities), scale=(across * zoom, down * zoom))


@lru_cache(maxsize=1024)
def enlarge_art(art: tuple[str, ...], zoom: float) -> tuple[str, ...]:
    """Nearest-neighbour scaling. One character alone stays as it is: four bullets would be misleading."""
    if len("".join(art)) <= 1:
        return art
    source = [WORD.sub(lambda word: " " * text_width(word[0]), row) for row in art]
    width = max(map(len, source))
    source = [row.ljust(width) for row in source]
    xs = _nearest(width, math.ceil(width * zoom))
    ys = _nearest(2 * len(source), 2 * math.ceil(len(source) * zoom))
    cells = [
        [_combine(_half(source, x, top), _half(source, x, bottom)) for x in xs]
        for top, bottom in zip(ys[::2], ys[1::2], strict=True)
    ]
    for y, row in enumerate(art):
        for word in WORD.finditer(row):
            size = text_width(word[0])
            left = int((text_width(row[: word.start()]) + size / 2) * len(xs) / width - size / 2)
            cells[ys.index(2 * y + 1) // 2][left : left + size] = [word[0], *[""] * (size - 1)]
    return tuple(map("".join, cells))


def _nearest(old: int, new: int) -> list[int]:
    """The old pixel for each new one. The second half mirrors the first, so symmetrical art stays so."""
    first = [int((index + 0.5) * old / new) for index in range((new + 1) // 2)]
    return first + [old - 1 - index for index in reversed(first[: new // 2])]


def _half(source: list[str], x: int, y: int) -> str:
    """What fills one pixel: a block, a space, or some other character."""
    character = source[y // 2][x]
    return " █"[HALF_BLOCKS.index(character) >> y % 2 & 1] if character in HALF_BLOCKS else character


def _combine(top: str, bottom: str) -> str:
    other = next((half for half in (top, bottom) if half not in " █"), "")
    return other or HALF_BLOCKS[(top == "█") + 2 * (bottom == "█")]
