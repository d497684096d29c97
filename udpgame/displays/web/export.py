"""A replay as one HTML file, which holds the recording's scenes and the code that draws them."""

import html
import re
import zlib
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from string import Template

from udpgame.app.content import GameContent
from udpgame.displays.web.assets import ICON, PAGE_FOLDER, data_url, describe_game
from udpgame.displays.web.frames import Frame, FrameEncoder, dumps

CHUNK_SECONDS = 10
"""A seek decodes at most this much. Shorter chunks would compress less well."""
STYLE_SHEETS = ("base.css", "game.css")
MAIN_MODULE = "replay.js"
POLICY = "default-src 'none'; img-src data:; style-src {style}; script-src data: {import_map}"
IMPORT = re.compile(r'^(import .* from ")\./([\w-]+\.js)";$', re.MULTILINE)


def replay_page(
    title: str,
    game: str,
    period: float,
    timeline: Iterable[tuple[float, GameContent]],
    rounds: Sequence[tuple[str, float]],
) -> str:
    """`timeline` is what to show from each time on, starting at 0. `rounds` have a title and a time."""
    chunks, seconds = [], 0.0
    for frames in _chunks(timeline):
        chunks.append((frames[0][0], b64encode(zlib.compress(dumps(frames).encode(), 9)).decode()))
        seconds = frames[-1][0]
    recording = {
        "seconds": seconds,
        "period": period,
        "assets": describe_game(game),
        "rounds": rounds,
        "chunks": chunks,
    }
    style = "".join((PAGE_FOLDER / name).read_text("utf-8") for name in STYLE_SHEETS)
    modules = dict(_modules(MAIN_MODULE, set()))
    main = modules.pop(MAIN_MODULE)
    import_map = dumps({"imports": modules})
    return Template((PAGE_FOLDER / "replay.html.template").read_text("utf-8")).substitute(
        policy=POLICY.format(style=_hash(style), import_map=_hash(import_map)),
        title=html.escape(title),
        icon=data_url("image/png", ICON.read_bytes()),
        style=style,
        modules=import_map,
        main=main,
        recording=dumps(recording).replace("<", "\\u003c"),  # "</script>" in a string would end the element.
    )


def _chunks(timeline: Iterable[tuple[float, GameContent]]) -> Iterator[list[tuple[float, Frame]]]:
    encoder = FrameEncoder()
    frames: list[tuple[float, Frame]] = []
    for seconds, content in timeline:
        if frames and seconds >= frames[0][0] + CHUNK_SECONDS:
            yield frames
            frames = []
            encoder.restart()
        if frames and not frames[-1][1]:  # An empty frame is kept only to mark the end.
            frames.pop()
        frames.append((round(seconds, 3), encoder.encode(content)))
    if not frames:
        raise ValueError("nothing was recorded in that time")
    yield frames


def _modules(name: str, seen: set[str]) -> Iterator[tuple[str, str]]:
    """A module and all that it imports, as data URLs.

    "./world.js" has no meaning inside a data URL. It becomes "world.js", which the import map resolves.
    """
    if name not in seen:
        seen.add(name)
        source = (PAGE_FOLDER / name).read_text("utf-8")
        yield name, data_url("text/javascript", IMPORT.sub(r'\1\2";', source).encode())
        for _, imported in IMPORT.findall(source):
            yield from _modules(imported, seen)


def _hash(text: str) -> str:
    """How a content security policy allows one inline element."""
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
