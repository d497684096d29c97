"""The examples in docs/displays.md, run as they are printed."""

import re
import subprocess
import sys
from pathlib import Path

from tests.real_server import MAX_WAIT, real_server

MANUAL = (Path(__file__).parents[2] / "docs" / "displays.md").read_text()
READER, DISPLAY = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)


def test_the_reader_reads_the_sample_stream():
    [stream] = re.findall(r"```console\n.*?\n(.*?)```", MANUAL, re.DOTALL)
    run = subprocess.run([sys.executable, "-c", READER], input=stream, capture_output=True, text=True)
    assert run.stdout == "4 entities at the end\n"


def test_the_small_display_shows_a_game():
    with real_server() as server:
        command = [sys.executable, "-c", DISPLAY, *map(str, server.address)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as display:
            assert display.stdout.readline() == "Score 0\n"
            server.process.terminate()
            assert display.communicate(timeout=MAX_WAIT)[0] == "Final score: 0\n"
