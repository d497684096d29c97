"""The world of a scene, in pixels. Points are complex numbers: x + y i."""

import math

import pygame

from udpgame.displays.entities import Differ
from udpgame.displays.window import palette
from udpgame.displays.window.font import font_of_height
from udpgame.displays.window.images import FLOOR, images_of
from udpgame.displays.window.interpolation import Interpolator
from udpgame.games import Entity, Scene, Span
from udpgame.games.game import AnyGame

COLUMN_PIXELS = (4, 48)
"""How small and how large the width of a terminal's column may be drawn. Below that the world scrolls."""
SCROLLING_COLUMN_PIXELS = 12
FLOOR_PIXELS_PER_COLUMN = 8
WHOLE_ZOOM = 8
"""From this zoom up a unit is a whole number of pixels, so that tiles meet without seams."""
MAX_MOVE_SHARE = 0.2
"""The share of the world's longer side that something can cross in a snapshot, and still be interpolated."""
CAMERA_SECONDS = 0.15


class World:
    def __init__(self, game: AnyGame) -> None:
        self._images = images_of(game.sprites)
        self._differ = Differ(game)
        self._interpolator = Interpolator()
        self.scene = Scene(1, 1, ())
        self.zoom = 1.0
        """Pixels for one unit."""
        self.area = pygame.Rect()
        """Where the last frame had the world."""
        self._centre: complex | None = None
        self._origin = 0j
        self._drawn_at = 0.0

    def show(self, scene: Scene, now: float, period: float) -> None:
        self.scene = scene
        max_distance = MAX_MOVE_SHARE * max(scene.width, scene.height) if scene.smooth else 0
        self._interpolator.apply(self._differ.events(scene), now, period, max_distance)

    def fit(self, room: tuple[int, int]) -> tuple[int, int]:
        """Choose the zoom, and return how much of the room the world takes."""
        scene, (least, most) = self.scene, COLUMN_PIXELS
        zoom = min(room[0] / scene.width, room[1] / scene.height, most * scene.scale[0])
        if zoom < least * scene.scale[0]:
            zoom = SCROLLING_COLUMN_PIXELS * scene.scale[0]
        self.zoom = math.floor(zoom) if zoom >= WHOLE_ZOOM and not scene.smooth else zoom
        return min(room[0], round(scene.width * self.zoom)), min(room[1], round(scene.height * self.zoom))

    @property
    def scrolls(self) -> bool:
        width, height = round(self.scene.width * self.zoom), round(self.scene.height * self.zoom)
        return width > self.area.width or height > self.area.height

    def pixel_at(self, point: complex) -> complex:
        return self._origin + point * self.zoom

    def point_at(self, x: int, y: int) -> complex:
        """The point of the world that the last frame showed at this pixel."""
        return (complex(x + 0.5, y + 0.5) - self._origin) / self.zoom

    def draw(self, surface: pygame.Surface, area: pygame.Rect, now: float) -> None:
        self.area = area
        corner = self._aim(now)
        self._origin = corner + (0.5 + 0.5j) * self.zoom
        surface.set_clip(area)
        self._draw_floor(surface, corner)
        # The events say what there is and where. Order, colour and text are not in them.
        for entity in self.scene.entities:
            track = self._interpolator.tracks[entity.id]
            point = self._origin + track.position(now) * self.zoom
            if sprite := self._images.sprites.get(entity.sprite):
                frame = sprite.frame_at(now - track.animation_start) if sprite.frames > 1 else 0
                image = self._images.frame(track.appearance, frame, self.zoom, entity.style)
                place = (point.real - image.width / 2 + 0.5) // 1, (point.imag - image.height / 2 + 0.5) // 1
                surface.blit(image, place, None, pygame.BLEND_PREMULTIPLIED)
            else:
                self._draw_art(surface, entity, point)
        surface.set_clip(None)

    def _aim(self, now: float) -> complex:
        """Ease the camera towards the focus. Returns the pixel of the world's top left corner."""
        scene = self.scene
        middle = complex(scene.width - 1, scene.height - 1) / 2
        focus = complex(*scene.focus) if scene.focus else middle
        target = self._within(focus)
        elapsed, self._drawn_at = max(now - self._drawn_at, 0), now
        if self._centre is None:
            self._centre = target
        self._centre = self._within(target + (self._centre - target) * math.exp(-elapsed / CAMERA_SECONDS))
        offset = (self._centre + (0.5 + 0.5j)) * self.zoom - complex(*self.area.size) / 2
        return complex(self.area.x - round(offset.real), self.area.y - round(offset.imag))

    def _within(self, centre: complex) -> complex:
        """The nearest centre for the camera from which it sees nothing beyond the world."""
        half = complex(*self.area.size) / self.zoom / 2
        x = min(max(centre.real + 0.5, half.real), self.scene.width - half.real)
        y = min(max(centre.imag + 0.5, half.imag), self.scene.height - half.imag)
        return complex(x - 0.5, y - 0.5)

    def _draw_floor(self, surface: pygame.Surface, corner: complex) -> None:
        if FLOOR not in self._images.sprites:
            surface.fill(palette.WORLD, self.area)
            return
        pixel = self.zoom / self.scene.scale[0] / FLOOR_PIXELS_PER_COLUMN
        width, height = (max(round(side * pixel), 1) for side in self._images.sprites[FLOOR].frame_size)
        x, y = (
            self.area.x - (self.area.x - corner.real) % width,
            self.area.y - (self.area.y - corner.imag) % height,
        )
        surface.blit(self._images.floor((width, height), self.area.size), (x, y))

    def _draw_art(self, surface: pygame.Surface, entity: Entity, point: complex) -> None:
        font = font_of_height(2 * round(self.zoom / self.scene.scale[0]))
        style = entity.style._replace(bold=True)  # Thin strokes are lost against sprites.
        for index, row in enumerate(entity.art):
            image = font.outlined((Span(row, style),))
            y = point.imag + (index - (len(entity.art) - 1) / 2) * font.row
            surface.blit(image, image.get_rect(center=(point.real, y)))
