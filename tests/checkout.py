"""Where the checkout's files and its installed commands are."""

import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def command_path(name):
    return Path(sys.executable).with_name(name)
