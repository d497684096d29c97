"""Ways to get a score file into trouble."""

import fcntl
import os
import shutil
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

from udpgame.storage.scores import read_standings

SAMPLES = Path(__file__).parent / "samples"


def results(path):
    return {standing.name: standing.results for standing in read_standings(path, "grid")}


@contextmanager
def locked(path):
    with closing(sqlite3.connect(path, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


@contextmanager
def between_batches(path):
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        yield
    finally:
        os.close(folder)


def damage(path):
    """Past its header and its schema, so that it still opens."""
    shutil.copy(SAMPLES / "scores-v1.sqlite3", path)
    with open(path, "r+b") as file:
        file.seek(4096)
        file.write(b"\xff" * 4096)
