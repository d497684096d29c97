"""The code on the page docs/new-game.md, and copies of its game with a bug in them."""

import re

from tests.checkout import ROOT

_PAGE = (ROOT / "docs" / "new-game.md").read_text("utf-8")
(*_PARTS, TESTS), (PROJECT,), (SHELL,) = (
    re.findall(f"```{language}\n(.*?)```", _PAGE, re.DOTALL) for language in ("python", "toml", "sh")
)
SOURCE = "\n\n".join(_PARTS)


def with_bug(old, new):
    assert SOURCE.count(old) == 1, old
    return SOURCE.replace(old, new)


def install(folder, source):
    """Make `source` the game snake, for a process that has this folder in its PYTHONPATH."""
    (folder / "snake.py").write_text(source, "utf-8")
    (metadata := folder / "udpgame_snake-1.0.dist-info").mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: udpgame-snake\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text("[udpgame.games]\nsnake = snake:GAME\n")
