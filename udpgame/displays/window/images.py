"""A game's sprites: each file is read once, and each size, turn and tint of a frame is made once."""

from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path

import pygame

from udpgame.app.interface import DisplayError
from udpgame.displays.entities import Create
from udpgame.displays.window.palette import Rgb, color_of
from udpgame.games import Style
from udpgame.games.sprites import Sprite, load_sprites

FLOOR = "floor"
"""If a game has this object type, it is tiled under the world."""
LARGEST_SIDE = 4096
CACHED_PIXELS = 16_000_000


class Images:
    def __init__(self, config: Path | None) -> None:
        try:
            self.sprites: Mapping[str, Sprite] = load_sprites(config) if config else {}
        except ValueError as error:
            raise DisplayError(str(error)) from None
        self._strips = {name: _load(sprite.image) for name, sprite in self.sprites.items()}
        self._made: dict[tuple[object, ...], pygame.Surface] = {}
        self._pixels = 0
        self.floor = lru_cache(maxsize=1)(self._floor)

    def frame(self, appearance: Create, frame: int, zoom: float, style: Style) -> pygame.Surface:
        key = (
            appearance.object_type,
            frame,
            appearance.scale_x,
            appearance.scale_y,
            appearance.rotation,
            zoom,
            style,
        )
        if (image := self._made.get(key)) is None:
            if self._pixels > CACHED_PIXELS:  # Dragging a window's corner asks for every size there is.
                self._made, self._pixels = {}, 0
            size = round(appearance.scale_x * zoom), round(appearance.scale_y * zoom)
            tint = color_of(style) if self.sprites[appearance.object_type].tint else None
            image = self._made[key] = self._make(
                appearance.object_type, frame, size, appearance.rotation, tint
            )
            self._pixels += image.width * image.height
        return image

    def icon(self, side: int) -> pygame.Surface | None:
        """The game's first sprite, to stand for it in a list."""
        if (name := next((name for name in self.sprites if name != FLOOR), None)) is None:
            return None
        width, height = self.sprites[name].frame_size
        appearance = Create(0, 0, 0, "", 0, width, height, object_type=name)
        return self.frame(appearance, 0, side / max(width, height), Style("green"))

    def _make(
        self, name: str, frame: int, size: tuple[int, int], rotation: int, tint: Rgb | None
    ) -> pygame.Surface:
        width, height = self.sprites[name].frame_size
        image = self._strips[name].subsurface(frame * width, 0, width, height).copy()
        if tint:
            image.fill(tint, special_flags=pygame.BLEND_RGB_MULT)
        across, down = (min(max(side, 1), LARGEST_SIDE) for side in size)
        # Whole multiples first, then a slight smooth shrink: pixels stay crisp and all of one size.
        whole = (width * -(-across // width), height * -(-down // height))
        image = pygame.transform.scale(image.premul_alpha(), whole)
        image = pygame.transform.smoothscale(image, (across, down))
        return pygame.transform.rotate(image, -rotation) if rotation % 360 else image

    def _floor(self, tile: tuple[int, int], size: tuple[int, int]) -> pygame.Surface:
        """Tiles over `size` and one more each way, so that the floor can scroll."""
        image = self._make(FLOOR, 0, tile, 0, None)
        floor = pygame.Surface((size[0] + tile[0], size[1] + tile[1]))
        xs, ys = range(0, floor.width, image.width), range(0, floor.height, image.height)
        floor.fblits([(image, (x, y)) for x in xs for y in ys], pygame.BLEND_PREMULTIPLIED)
        return floor


@cache
def images_of(config: Path | None) -> Images:
    return Images(config)


def _load(path: Path) -> pygame.Surface:
    try:
        image = pygame.image.load(path)
    except (OSError, pygame.error) as error:
        raise DisplayError(f"{path}: cannot read the image ({error}); save it again as a PNG") from None
    result = pygame.Surface(image.get_size(), pygame.SRCALPHA)
    result.blit(image)
    return result
