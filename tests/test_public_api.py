"""The public names and signatures, which README.md promises to keep, are those in public_api.txt.

After adding one on purpose: `python -m tests.test_public_api > tests/public_api.txt`.
"""

import inspect
import re
from enum import Enum
from importlib import import_module
from pathlib import Path

from tests.checkout import ROOT
from udpgame.storage.replay import Round
from udpgame.storage.replay_format import Header

MODULES = (
    "udpgame",
    "udpgame.games",
    "udpgame.simulation",
    "udpgame.rl",
    "udpgame.displays.entities",
    "netsim",
)
NOT_CONSTRUCTED = (
    "Connection",
    "Proxy",
    "VirtualNetwork",
    "Sprite",
    "ActionSet",
    "TomlTable",
    "LinkSpec",
    "Header",
    "Round",
)
"""Users get these from a function, so their constructors are free to change."""
OPAQUE = {"udpgame.Connection.messages", "netsim.Link.change"} | {
    f"netsim.LinkSpec.{name}"
    for name in (
        *(
            "loss",
            "outages",
            "steps",
            "trace",
            "slot",
            "ecn",
            "changes",
            "headers",
            "cell_size",
            "cell_overhead",
        ),
        *(f"{word}_correlation" for word in ("delay", "duplicate", "corrupt", "reorder")),
    )
}
ONLY = {"Simulation": {"join", "leave", "moment", "rules", "run", "score", "tick"}}
"""The rest of such a class is for the engine."""
INTERNAL_PARAMETERS = {"connect": {"room_state"}, "Link": {"memory", "schedule_start"}}
"""Keyword-only parameters that only this project passes."""


def signature(function):
    """Without annotations, which each version of Python prints in its own way."""
    found, internal = inspect.signature(function).parameters, INTERNAL_PARAMETERS.get(function.__name__, ())
    parameters = [each.replace(annotation=each.empty) for name, each in found.items() if name not in internal]
    return str(inspect.Signature(parameters))


def describe_class(name, cls):
    source = inspect.getsource(cls)
    has_constructor = not issubclass(cls, Enum) and {"__init__", "__new__"} & vars(cls).keys()
    yield name + (signature(cls) if has_constructor and cls.__name__ not in NOT_CONSTRUCTED else "")
    members = {*vars(cls), *inspect.get_annotations(cls), *re.findall(r"\bself\.(\w+)", source)}
    for member in sorted(members & ONLY.get(cls.__name__, members)):
        public = not member.startswith("_") or member in ("__aiter__", "__enter__")
        if public and f"{name}.{member}" not in OPAQUE:
            value = getattr(cls, member, None)
            yield f"{name}.{member}{signature(value) if inspect.isroutine(value) and callable(value) else ''}"


def describe():
    for module in map(import_module, MODULES):
        for short in module.__all__:
            name, value = f"{module.__name__}.{short}", getattr(module, short)
            if inspect.isclass(value):
                yield from describe_class(name, value)
            else:
                yield name + (signature(value) if inspect.isfunction(inspect.unwrap(value)) else "")
    yield from describe_class("udpgame.Replay.header", Header)
    yield from describe_class("udpgame.Replay.rounds[]", Round)


def test_the_public_names_and_signatures_are_as_pinned():
    assert list(describe()) == Path(__file__).with_name("public_api.txt").read_text().splitlines()


def test_the_manual_imports_only_public_names():
    pages = "\n".join(page.read_text() for page in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")])
    imports = re.findall(r"\bfrom ((?:udpgame|netsim)[\w.]*) import ([\w, ]+)", pages)
    shown = {f"{module}.{name.strip()}" for module, names in imports for name in names.split(",")}
    public = {line.partition("(")[0] for line in describe()}
    assert shown and shown <= {*public, *MODULES}


if __name__ == "__main__":
    print(*describe(), sep="\n")
