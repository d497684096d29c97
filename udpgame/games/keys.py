"""The names of the keys that reach a game."""

from collections.abc import Iterable

NAMED_KEYS = ("up", "down", "left", "right", "space", "enter")
RESERVED_KEYS = ("x", "?", "tab", "esc")
"""The application keeps these for itself."""
OTHER_SPELLINGS = {" ": "space", "spacebar": "space", "\n": "enter", "\r": "enter", "return": "enter"}


def is_game_key(key: str) -> bool:
    return key in NAMED_KEYS or (len(key) == 1 and key.isprintable() and key not in RESERVED_KEYS)


def usual_name(key: str) -> str:
    """The name by which the displays know a key that a game may have spelled in another way."""
    return OTHER_SPELLINGS.get(key.lower(), key.lower())


def key_problems(keys: Iterable[str]) -> list[str]:
    """A sentence for each of these names that no display ever passes to a game."""
    problems = []
    for key in keys:
        name = usual_name(str(key))
        if name in RESERVED_KEYS:
            problems.append(f"the key {key!r} never reaches a game, because the client uses it")
        elif not is_game_key(name):
            problems.append(f"no key is called {key!r}; use one character, or {', '.join(NAMED_KEYS)}")
        elif name != key:
            problems.append(f"no key is called {key!r}; write {name!r}")
    return problems
