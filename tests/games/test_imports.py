"""The built-in games are examples to copy, so they import only what any other game may."""

import ast
import sys

import pytest

from tests.checkout import ROOT
from udpgame import games

PUBLIC = {f"udpgame.games.{name}" for name in games.__all__}
FOLDERS = sorted(path.parent for path in (ROOT / "udpgame" / "games").glob("*/__init__.py"))


def imported_names(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{'.' * node.level}{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_game_imports_only_public_names_its_own_modules_and_the_standard_library(folder):
    names = {name for file in folder.rglob("*.py") for name in imported_names(file)}
    assert "udpgame.games.Game" in names
    others = {name for name in names - PUBLIC if not name.startswith(f"udpgame.games.{folder.name}.")}
    assert {name for name in others if name.partition(".")[0] not in sys.stdlib_module_names} == set()
