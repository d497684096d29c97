"""Each command shows a game's exception with its traceback, and fails."""

import os
import subprocess
from itertools import islice

import pytest

from tests.checkout import command_path
from tests.games.tutorial import install, with_bug

IMPORT = "import struct\n", "import struct\nplanted\n"
START = "        self.apples = set()\n", "        planted\n"
STEP = "        self.move_snakes()\n        outcomes", "        planted\n        outcomes"
SCENE = "        body_art, head_art", "        planted\n        body_art, head_art"
# Only in a client, because the server's bots decode snapshots too.
IN_A_CLIENT = "        snakes = {}\n        if 'gameserver' not in __import__('sys').argv[0]"
DECODE = "        snakes = {}\n", IN_A_CLIENT + ": planted\n"
DECODE_KEY = "        snakes = {}\n", IN_A_CLIENT + ": snakes['planted']\n"
DECODE_ONCE = "        snakes = {}\n", IN_A_CLIENT + " and not FAILED: FAILED.append(1); snakes['planted']\n"

SOLO = "gameclient379 --game snake --display json"
RUN, SWARM = "netsim run --game snake --seconds 1", "netsim swarm --game snake --seed 1"


@pytest.fixture
def start(tmp_path):
    def start(command, bug):
        install(tmp_path, with_bug(*bug) + "\nFAILED = []\n")
        path = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
        program, *arguments = command.split()
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        environment = {**os.environ, "PYTHONPATH": path}
        processes.append(
            subprocess.Popen([command_path(program), *arguments], env=environment, text=True, **pipes)
        )
        return processes[-1]

    processes = []
    yield start
    for process in processes:
        process.kill()
        process.communicate()


def assert_shows_the_line(text):
    assert "Traceback (most recent call last):" in text
    assert any("snake.py" in line for line in text.splitlines())
    assert "planted" in text


@pytest.mark.parametrize(
    ("command", "bug"),
    [
        *((command, IMPORT) for command in (SOLO, RUN)),
        *((command, START) for command in (SOLO, RUN, "gameserver379 16 0.2 0 1 --game snake")),
        *((command, STEP) for command in (SOLO, RUN)),
        *((command, SCENE) for command in (RUN, RUN + " --no-predict", SWARM)),
        *((command, DECODE_KEY) for command in (SOLO, RUN, SWARM)),
        (SOLO, DECODE),
    ],
)
def test_the_command_fails_with_the_traceback(start, command, bug):
    process = start(command, bug)
    assert process.wait(120) in (1, 2)  # Its input stays open, so only the failure can end it.
    assert_shows_the_line("".join(process.communicate()))


def test_a_dropped_snapshot_is_reported_when_the_game_is_over(start):
    process = start(SOLO, DECODE_ONCE)
    assert any('"snapshot"' in line for line in process.stdout)
    assert_shows_the_line(process.communicate(timeout=120)[1])
    assert process.returncode == 0


def test_what_a_game_prints_is_shown_and_cannot_block_its_server(start):
    process = start(SOLO, (STEP[0], '        print("." * 100_000, "a clue")\n' + STEP[0]))
    assert len(list(islice((line for line in process.stdout if '"snapshot"' in line), 3))) == 3
    assert process.communicate(timeout=120)[1].endswith(". a clue\n")


def test_a_key_that_no_display_sends_is_pointed_out(start):
    process = start(SOLO, ("keys = games.ARROW_KEYS", 'keys = {" ": "up"}; print("imported")'))
    assert "no key is called ' '; write 'space'" in process.communicate(timeout=120)[1]
    assert process.returncode == 0
