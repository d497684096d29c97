"""The first message from a page: who the visitor is, and where they want to be."""

import json
from dataclasses import dataclass, fields
from typing import Any

from udpgame.app.forms import LONGEST_TEXT
from udpgame.app.joining import JoinOptions
from udpgame.protocol.text import clean_name, printable

SHORTEST_TOKEN = 16


@dataclass(frozen=True)
class Hello:
    session: str = ""
    """A random token for the browser's tab. Whoever knows it can take over that tab's session."""
    identity: str = ""
    """A random token for the browser, to which the visitor's standing in a room is tied."""
    resume: bool = False
    """The tab was here before. It wants its session back or, if that has ended, to be asked nothing again."""
    name: str = ""
    secret: str = ""
    game: str = ""
    room: str = ""
    watch: bool = False
    projector: bool = False

    def join_options(self, default_name: str) -> JoinOptions:
        return JoinOptions(
            self.name if _is_name(self.name) else default_name,
            self.game,
            self.room,
            "watch" if self.watch else "play",
            secret=self.secret.encode(),
            identity=self.identity.encode(),
        )


def parse_hello_untrusted(text: str) -> Hello:
    """Raises ValueError."""
    found = json.loads(text)
    if not isinstance(found, dict):
        raise ValueError("a hello is an object")
    values: dict[str, Any] = {}
    for field in fields(Hello):
        if type(value := found.get(field.name, field.default)) is not field.type:
            raise ValueError(f"a hello's {field.name} has the wrong type")
        values[field.name] = printable(value)[:LONGEST_TEXT] if isinstance(value, str) else value
    hello = Hello(**values)
    if min(len(hello.session), len(hello.identity)) < SHORTEST_TOKEN:
        raise ValueError("a hello's tokens are too short")
    return hello


def _is_name(text: str) -> bool:
    try:
        clean_name(text.partition("#")[0])
    except ValueError:
        return False
    return True
