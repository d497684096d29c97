"""Run the code of an earlier release, or today's, in a process of its own."""

import json
import os
import subprocess
import sys
import tomllib
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.checkout import ROOT

RELEASES = {
    "0.1.0": "e145ee1",
}
"""The commit of each release. Every test in this folder runs once for each."""

HERE = Path(__file__).parent
TIMEOUT = 60


@dataclass(frozen=True)
class Version:
    root: Path
    """The folder that has this version's pyproject.toml."""
    plugins: tuple[Path, ...] = ()
    """Folders with more games installed in them."""

    def start(self, program, *arguments):
        """Start one of this version's commands, such as gameserver379, or a script, by its path from here."""
        command = [sys.executable, "-P", HERE / "launch.py", self.root, program, *map(str, arguments)]
        path = os.pathsep.join(map(str, [self.root, *self.plugins]))
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        return subprocess.Popen(command, env={**os.environ, "PYTHONPATH": path}, **pipes)

    def run(self, program, *arguments, input=""):
        """Run a program to its end, and return the JSON value on each line of its output."""
        return [json.loads(line) for line in self.output(program, *arguments, input=input).splitlines()]

    def output(self, program, *arguments, input=""):
        with self.start(program, *arguments) as process:
            try:
                output, _ = process.communicate(input, TIMEOUT)
            finally:
                process.kill()
        assert process.returncode == 0, f"{program} failed; see its standard error"
        return output

    @contextmanager
    def serve(self, *flags):
        """Yield the port of a server on loopback. It stops when its standard input closes."""
        with self.start(
            "gameserver379", 16, 0.05, 0, 1, "--attached", "--bind", "127.0.0.1", *flags
        ) as server:
            try:
                announcement = server.stdout.readline()
                assert announcement, "the server did not start; see its standard error"
                yield json.loads(announcement)["port"]
                server.communicate(timeout=TIMEOUT)
            finally:
                server.kill()
        assert server.returncode == 0, "the server failed; see its standard error"


TODAY = Version(ROOT)


def in_history(commit):
    command = ["git", "-C", ROOT, "cat-file", "-e", commit]
    try:
        return subprocess.run(command, capture_output=True).returncode == 0
    except FileNotFoundError:  # git is not installed.
        return False


def extract(commit, folder):
    archive = subprocess.run(["git", "-C", ROOT, "archive", commit], capture_output=True, check=True)
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    register(folder)
    return Version(folder)


def register(folder):
    """Write the metadata that pip would, so that the games in `folder` are found by their entry points."""
    project = tomllib.loads((folder / "pyproject.toml").read_text())["project"]
    name, version = project["name"], project["version"]
    metadata = folder / f"{name.replace('-', '_')}-{version}.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
    games = map(" = ".join, project["entry-points"]["udpgame.games"].items())
    (metadata / "entry_points.txt").write_text("\n".join(["[udpgame.games]", *games]))
