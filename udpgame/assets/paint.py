"""Paints the PNG strips from their source: `python -m udpgame.assets.paint [GAME...]`, in a checkout.

Each game's pixels.txt holds its pictures. `[name]` starts name.png; then comes one line for each
row of pixels, with the frames side by side and a space between them. `#` starts a comment line.
"""

import sys
from pathlib import Path

import pygame

# One palette for every game, so that they look related. Capitals are the lighter shades.
# The greys 1 to 6 are for sprites that a display tints; 0 and 7 to 9 are for floors.
PALETTE = {
    "1": "14141e", "2": "3c3c48", "3": "6e6e7a", "4": "a0a0aa", "5": "d2d2d8", "6": "ffffff",
    "d": "6b1626", "r": "c8283c", "R": "ff6a5e", "o": "e8761e", "O": "ffae42", "y": "f5d327",
    "Y": "fff6a8", "f": "14502e", "g": "2fa04a", "G": "8ce86a", "t": "12606e", "c": "25b4c8",
    "C": "a0f4ff", "n": "1a2456", "b": "3458c8", "B": "78a4ff", "v": "44206a", "m": "a03cc0",
    "M": "f48cf0", "e": "4e3020", "w": "8e5c34", "W": "d8a870",
    "0": "0c0d16", "7": "12141f", "8": "1c1f2e", "9": "24262f",
}  # fmt: skip
RGBA = {".": bytes(4)} | {letter: bytes.fromhex(f"{rgb}ff") for letter, rgb in PALETTE.items()}


def strips(source: Path) -> dict[str, pygame.Surface]:
    pictures: dict[str, list[list[str]]] = {}
    rows: list[list[str]] = []
    for number, line in enumerate(source.read_text(encoding="utf-8-sig").splitlines(), 1):
        frames = line.split()
        if not frames or frames[0].startswith("#"):
            continue
        if frames[0].startswith("["):
            rows = pictures[frames[0].strip("[]")] = []
            continue
        rows.append(frames)
        if unknown := set("".join(frames)) - RGBA.keys():
            raise ValueError(f"{source}:{number}: {min(unknown)!r} is not in the palette: {''.join(RGBA)}")
        if [len(frame) for frame in frames] != [len(rows[0][0])] * len(rows[0]):
            raise ValueError(f"{source}:{number}: expected {len(rows[0])} frames {len(rows[0][0])} wide")
    return {name: _surface(["".join(row) for row in rows]) for name, rows in pictures.items() if rows}


def _surface(rows: list[str]) -> pygame.Surface:
    pixels = b"".join(RGBA[letter] for row in rows for letter in row)
    return pygame.image.frombytes(pixels, (len(rows[0]), len(rows)), "RGBA")


def main(games: list[str]) -> None:
    assets = Path(__file__).parent
    for source in [assets / game / "pixels.txt" for game in games] or sorted(assets.glob("*/pixels.txt")):
        try:
            for name, strip in strips(source).items():
                pygame.image.save(strip, source.with_name(f"{name}.png"))
        except (OSError, ValueError) as error:
            sys.exit(str(error))


if __name__ == "__main__":
    main(sys.argv[1:])
