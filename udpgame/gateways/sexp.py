"""As much of Racket's notation as the universe protocol needs: lists, strings, symbols and reals."""

import re
from fractions import Fraction
from typing import NamedTuple


class Symbol(NamedTuple):
    name: str


Datum = list["Datum"] | str | Symbol | float

_TOKEN = re.compile(
    r"""\s*(?: (?P<open>[(\[]) | (?P<close>[)\]]) | "(?P<string>(?:[^"\\]|\\.)*)"
             | (?P<atom>(?:[^\s()\[\]"|\\]|\\.|\|[^|]*\|)+) )""",
    re.VERBOSE,
)
_DECIMAL = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]+)?", re.IGNORECASE)
_RATIO = re.compile(r"[+-]?[0-9]+/[0-9]+")
_STRING_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{1,4})|U([0-9a-fA-F]{1,8})|(.))")
_SYMBOL_ESCAPE = re.compile(r"\\(.)|\|([^|]*)\|")
_CONTROLS = dict(zip("abtnvfre", "\a\b\t\n\v\f\r\x1b", strict=True))


def read_untrusted(line: bytes) -> Datum | None:
    """The one datum on a line, or None if it holds anything else. Nothing is ever evaluated."""
    text, position = line.decode(errors="replace").strip(), 0
    open_lists: list[list[Datum]] = [[]]
    try:
        while token := _TOKEN.match(text, position):
            position = token.end()
            if token["open"]:
                open_lists.append([])
            elif token["close"]:
                finished = open_lists.pop()
                open_lists[-1].append(finished)
            elif token["atom"]:
                open_lists[-1].append(_atom(token["atom"]))
            else:
                open_lists[-1].append(_STRING_ESCAPE.sub(_unescape, token["string"]))
        [[datum]] = open_lists
    except (ValueError, IndexError, ArithmeticError):
        return None
    return datum if position == len(text) else None


def write_string(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def write_point(point: complex) -> str:
    """Exact, as 877+193i, where it can be; otherwise inexact, as 10.5+20.0i."""
    x, y = point.real, point.imag
    return f"{x:.0f}{y:+.0f}i" if x.is_integer() and y.is_integer() else f"{x}{y:+}i"


def _atom(text: str) -> Datum:
    if _DECIMAL.fullmatch(text):
        return float(text)
    if _RATIO.fullmatch(text):
        return float(Fraction(text))
    return Symbol(_SYMBOL_ESCAPE.sub(lambda match: match[1] or match[2], text))


def _unescape(match: re.Match[str]) -> str:
    if code := match[1] or match[2]:
        return chr(int(code, 16))
    return _CONTROLS.get(match[3], match[3])
