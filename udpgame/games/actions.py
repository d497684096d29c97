"""Actions: what a key means, as words ("goto 3 4"), as a value, and as bytes.

On the wire an action is its index in the game's list (one byte), then each argument as a
big-endian double. A command's payload is one or more actions, oldest first.
"""

import math
import re
import struct
from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple


class Action(NamedTuple):
    name: str
    args: tuple[float, ...] = ()

    def __str__(self) -> str:
        return " ".join([self.name, *(repr(arg).removesuffix(".0") for arg in self.args)])


class Input(Enum):
    """What becomes of an action when the player takes another before it has run."""

    LATEST = "latest"
    """It is superseded."""
    EVERY = "every"
    """Each command restates it until it is acknowledged, so both run, once and in order."""
    LOCKSTEP = "lockstep"
    """The later one waits at the client for the snapshot that acknowledges the earlier."""


MAX_RESTATED = 64
"""Actions in one command. With two arguments each they still fit a datagram."""
_FINITE_DOUBLE = rb"(?![\x7f\xff][\xf0-\xff]).{8}"
"""Infinity and NaN are the doubles whose eleven bits of exponent are all ones."""


class ActionSet:
    """The actions of one game, declared as their usage: ("up", "down", "goto X Y")."""

    def __init__(self, usages: Sequence[str]) -> None:
        if not all(usage.strip() for usage in usages):
            raise ValueError("an action needs a name")
        self._usages = tuple(usages)
        self._names = [usage.split()[0] for usage in usages]
        self._by_lower_case = {name.lower(): name for name in sorted(self._names)}
        self._layouts = [struct.Struct(f">B{len(usage.split()) - 1}d") for usage in usages]
        self._arities = [len(usage.split()) - 1 for usage in usages]
        if max(self._arities, default=0) > 2:
            raise ValueError("an action takes at most two arguments")
        if len(usages) > 256:
            raise ValueError("a game has at most 256 actions")
        each = (rb"\x%02x" % index + _FINITE_DOUBLE * arity for index, arity in enumerate(self._arities))
        self._command = re.compile(b"(?:%b){1,%d}+" % (b"|".join(each), MAX_RESTATED), re.DOTALL)
        # Nearly every command is one action without arguments, so those are decoded in advance.
        self._plain = {
            bytes([index]): (Action(name),)
            for index, name in enumerate(self._names)
            if not self._arities[index]
        }
        self._by_name = {action.name: action for (action,) in self._plain.values()}

    def parse(self, words: str) -> Action:
        """Read an action as a person or a bot writes it, in any case. ValueError says what is wrong."""
        if action := self._by_name.get(words):
            return action
        typed, *texts = words.split() or [""]
        name = typed if typed in self._names else self._by_lower_case.get(typed.lower())
        if name is None:
            raise ValueError(f"unknown action {words.strip()[:40]!r}; use one of: {', '.join(self._usages)}")
        index = self._names.index(name)
        try:
            args = tuple(float(text) for text in texts)
        except ValueError:
            args = (math.nan,)
        if len(args) != self._arities[index] or not all(map(math.isfinite, args)):
            numbers = ", with numbers" if self._arities[index] else ""
            raise ValueError(f"bad action {words.strip()[:40]!r}; write: {self._usages[index]}{numbers}")
        return Action(name, args)

    def encode(self, actions: Sequence[Action]) -> bytes:
        indexes = [self._names.index(action.name) for action in actions]
        return b"".join(self._layouts[i].pack(i, *a.args) for i, a in zip(indexes, actions, strict=True))

    def is_command(self, payload: bytes) -> bool:
        """Far cheaper than decoding, which can then wait for the tick, however many commands come first."""
        return payload in self._plain or bool(self._command.fullmatch(payload))

    def decode_untrusted(self, payload: bytes) -> tuple[Action, ...]:
        """The actions in a command, or none at all if any part of it is malformed."""
        if plain := self._plain.get(payload):
            return plain
        if not self.is_command(payload):
            return ()
        actions: list[Action] = []
        offset = 0
        while offset < len(payload):
            layout = self._layouts[index := payload[offset]]
            actions.append(Action(self._names[index], layout.unpack_from(payload, offset)[1:]))
            offset += layout.size
        return tuple(actions)
