"""The links between the pages resolve, and the files and names that DESIGN.md cites exist."""

import ast
import pkgutil
import re
from functools import cache

import pytest

from tests.checkout import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
DESIGN = (ROOT / "DESIGN.md").read_text()
PACKAGES = ("udpgame", "client_urwid", "netsim")


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def definitions(body):
    for node in body:
        if isinstance(node, ast.Assign | ast.AnnAssign):
            yield ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name
        if isinstance(node, ast.ClassDef):
            yield from (f"{node.name}.{member}" for member in definitions(node.body))


@cache
def names_in(file):
    return set(definitions(ast.parse(file.read_text()).body))


def exists(cited):
    if "/" in cited or cited.endswith((".py", ".toml")):
        return (ROOT / cited).exists()
    if cited.partition(".")[0] in PACKAGES:
        return bool(pkgutil.resolve_name(cited))
    return any(cited in names_in(file) for package in PACKAGES for file in (ROOT / package).rglob("*.py"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_to_a_file_and_a_heading_that_exist(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_files_and_names_in_the_design_exist():
    cited = re.findall(r"`(\w[\w./]+)`", DESIGN)
    assert cited and [name for name in cited if not exists(name)] == []


def test_the_design_has_a_row_for_every_package():
    rows = "".join(re.findall(r"^\| (`.*?) \|", DESIGN, re.MULTILINE))
    folders = [file.parent for top in ("udpgame", "netsim") for file in (ROOT / top).glob("*/__init__.py")]
    assert folders and [each for each in folders if f"`{each.parent.name}.{each.name}`" not in rows] == []


def test_the_readme_links_to_every_page():
    readme = ROOT / "README.md"
    links = set(re.findall(r"\]\(([^)#]+)", readme.read_text()))
    assert {str(page.relative_to(ROOT)) for page in PAGES if page != readme} <= links


def test_each_step_of_the_keystroke_is_in_the_file_beside_it():
    steps = re.findall(r"^\| \d+ \| `(\S+)` \| (.*)", DESIGN, re.MULTILINE)
    assert steps
    for file, text in steps:
        functions = set(re.findall(r"`(\w+\.\w+)`", text))
        assert functions and functions <= names_in(ROOT / file), file
