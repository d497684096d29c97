"""docs/game-reference.md leaves nothing out."""

import dataclasses
import re
from typing import get_args

from tests.checkout import ROOT
from udpgame import games
from udpgame.games.keys import NAMED_KEYS

PAGE = (ROOT / "docs" / "game-reference.md").read_text("utf-8")
WORDS = set(re.findall(r"\w+", " ".join(re.findall("`(.*?)`", PAGE))))
DESCRIBED_ELSEWHERE = (games.Moment, games.Sprite, games.TomlTable, games.ActionSet)


def members(cls):
    fields = [field.name for field in dataclasses.fields(cls)] if dataclasses.is_dataclass(cls) else []
    return {name for name in (*fields, *vars(cls)) if not name.startswith("_")}


def test_it_has_every_public_name_with_its_fields_and_methods():
    assert set(games.__all__) - WORDS == set()
    for value in map(vars(games).get, games.__all__):
        if isinstance(value, type) and value not in DESCRIBED_ELSEWHERE:
            assert members(value) - WORDS == set(), value


def test_it_has_every_key_and_colour():
    assert [name for name in (*NAMED_KEYS, *get_args(games.Color)) if f'`"{name}"`' not in PAGE] == []
