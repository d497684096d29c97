"""Python code that was written for a release works with today's."""

import ast
import re

import pytest

from tests.releases.versions import TODAY, Version, register


def read_api(version):
    """Map each public name to its signature, which is empty for what is not called."""
    lines = (version.root / "tests" / "public_api.txt").read_text().splitlines()
    return {name: bracket + rest for name, bracket, rest in (line.partition("(") for line in lines)}


def parameters(signature):
    """Map each parameter to how it is passed, its position if it has one, and its default if it has one."""
    source = re.sub(r"<[^>]*>", lambda default: repr(default[0]), signature)
    found = ast.parse(f"def f{source}: pass").body[0].args
    positional = [*found.posonlyargs, *found.args]
    defaults = [None] * (len(positional) - len(found.defaults)) + found.defaults + found.kw_defaults
    return {
        parameter.arg: (
            parameter in found.posonlyargs,
            position if parameter in positional else None,
            default and ast.unparse(default),
        )
        for position, (parameter, default) in enumerate(
            zip(positional + found.kwonlyargs, defaults, strict=True)
        )
    } | {star: ((), None, "()") for star, present in (("*", found.vararg), ("**", found.kwarg)) if present}


def compatible(old, new):
    """A signature may gain optional parameters, and may not change in any other way."""
    if not (old and new):
        return old == new
    old, new = parameters(old), parameters(new)
    added_defaults = [default for name, (*_, default) in new.items() if name not in old]
    return old.items() <= new.items() and all(added_defaults)


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ("(a, b=1, *, c=<factory>)", True),
        ("(a, b=1, d=None, *, e=2, c=<factory>)", True),
        ("(a, d=None, b=1, *, c=<factory>)", False),
        ("(a, b=2, *, c=<factory>)", False),
        ("(a, *, b=1, c=<factory>)", False),
        ("(x, b=1, *, c=<factory>)", False),
        ("(a, b=1, *, c=<factory>, d)", False),
        ("(a, b=1)", False),
        ("", False),
    ],
)
def test_only_a_new_optional_parameter_counts_as_compatible(new, expected):
    assert compatible("(a, b=1, *, c=<factory>)", new) == expected


def test_every_released_name_and_signature_is_still_public(release):
    old, new = read_api(release), read_api(TODAY)
    assert old.keys() - new.keys() == set()
    assert {name: (old[name], new[name]) for name in old if not compatible(old[name], new[name])} == {}


def test_views_keep_the_attributes_that_bots_read(release):
    samples = sorted((TODAY.root / "tests" / "storage" / "samples").glob("*-0.1.0.replay"))
    (old,), (new,) = (version.run("view_attributes.py", *samples) for version in (release, TODAY))
    assert {"grid.players.facing", "crash.cars.box.centre", "shooter.things.laden"} <= set(old)
    assert set(old) - set(new) == set()


def test_the_released_maze_solution_completes_both_challenges_on_todays_engine(release):
    script = release.root / "docs" / "maze" / "reference.py"
    with TODAY.serve("--game", "maze", "--set", "maze.size=5x5", "--set", "maze.period=0.005") as port:
        output = TODAY.output(script, "127.0.0.1", port, "ada")
    assert re.findall(r"Challenge (\d) completed", output) == ["1", "2"]


def test_the_game_of_the_released_tutorial_runs_on_todays_engine(release, tmp_path):
    tutorial = (release.root / "docs" / "new-game.md").read_text()
    for language, file in (("python", "snake.py"), ("toml", "pyproject.toml")):
        (tmp_path / file).write_text("\n\n".join(re.findall(f"```{language}\n(.*?)```", tutorial, re.DOTALL)))
    register(tmp_path)
    today = Version(TODAY.root, plugins=(tmp_path,))
    with today.serve("--set", "snake.apples=2", "--set", "snake.period=0.03") as port:
        (report,) = today.run("play.py", port, "snake")
        script = ["127.0.0.1", port, "--game", "snake", "--display", "json"]
        *_, last_snapshot, _ = today.run("gameclient379", *script, input="up\n")
    assert len(report["view"]["apples"]) == 2
    assert report["entities"] == 3, "two apples, and a snake that has yet to move"
    assert report["bot"] in ("up", "down", "left", "right")
    assert (report["goodbye"]["reason"], report["goodbye"]["score"]) == ("left", 0)
    assert [row["name"] for row in report["scores"]] == ["Zoë"]
    assert last_snapshot["ack"] == 1
