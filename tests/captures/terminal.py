"""A picture of what a terminal emulator shows."""

from pathlib import Path

import matplotlib
import pyte.graphics
from PIL import Image, ImageColor, ImageDraw, ImageFont

# pyte does not know faint text. The client never asks for italics, so that flag can stand for it.
pyte.graphics.TEXT[2] = "+italics"

CELL = (10, 20)
MARGIN = 12
BACKGROUND = (16, 17, 24)
INKS = {
    "default": "#d8dce4",
    "red": "#ff6161",
    "green": "#5fd977",
    "brown": "#f0cd52",
    "brightblue": "#6890ff",
    "magenta": "#e57ae5",
    "cyan": "#58d4e4",
    "brightblack": "#858a98",
}
FONT_FOLDER = Path(matplotlib.get_data_path(), "fonts", "ttf")
FONTS = [ImageFont.truetype(FONT_FOLDER / f"DejaVuSansMono{end}.ttf", 16.6) for end in ("", "-Bold")]
# Terminals draw block elements themselves, so that they join up. Each is indexed by its quarters, as bits.
QUARTERS = " ▘▝▀▖▌▞▛▗▚▐▜▄▙▟█"


def photograph(screen: pyte.Screen) -> Image.Image:
    width, height = CELL
    size = screen.columns * width + 2 * MARGIN, screen.lines * height + 2 * MARGIN
    picture = Image.new("RGB", size, BACKGROUND)
    draw = ImageDraw.Draw(picture)
    for row in range(screen.lines):
        for column in range(screen.columns):
            _draw_cell(draw, screen.buffer[row][column], MARGIN + column * width, MARGIN + row * height)
    return picture


def _draw_cell(draw, cell, x, y):
    (width, height), ink = CELL, ImageColor.getrgb(INKS[cell.fg])
    if cell.italics:
        ink = tuple((3 * mine + 2 * ground) // 5 for mine, ground in zip(ink, BACKGROUND, strict=True))
    if cell.reverse:
        draw.rectangle((x, y, x + width - 1, y + height - 1), ink)
        ink = BACKGROUND
    if (quarters := QUARTERS.find(cell.data)) < 0:
        draw.text((x, y), cell.data, ink, FONTS[cell.bold])
        return
    for bit in range(4):
        if quarters >> bit & 1:
            left, top = x + bit % 2 * width // 2, y + bit // 2 * height // 2
            draw.rectangle((left, top, left + width // 2 - 1, top + height // 2 - 1), ink)
