"""What a browser needs before it can draw: the page's files, and each game's sprites."""

from base64 import b64encode
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from udpgame.games import Sprite, load_sprites
from udpgame.games.registry import find_game
from udpgame.games.sprites import ASSETS

PAGE_FOLDER = Path(__file__).with_name("page")
ICON = ASSETS / "plain" / "icon.png"


@cache
def sprites_of(game: str) -> Mapping[str, Sprite]:
    """ValueError names a sprite file that is malformed."""
    return load_sprites(path) if (path := find_game(game).sprites) else {}


def describe_game(name: str) -> dict[str, Any]:
    """`GameAssets` in page/sprites.js. The sprites keep their order, because the first is the game's icon."""
    sprites = [
        {
            "name": object_type,
            "image": data_url("image/png", sprite.image.read_bytes()),
            "frames": sprite.frames,
            "frameTime": sprite.frame_time,
            "loop": sprite.loop,
            "tint": sprite.tint,
        }
        for object_type, sprite in sprites_of(name).items()
    ]
    frontend = find_game(name).frontend()
    return {"sprites": sprites, "handlesReleases": frontend.handles_releases, "keys": dict(frontend.keys)}


def data_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"
