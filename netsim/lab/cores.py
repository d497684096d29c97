"""Spreading independent runs over the machine's cores."""

import signal
from collections.abc import Callable, Iterable, Iterator
from multiprocessing import Pool
from typing import TypeVar

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")


def on_all_cores(work: Callable[[Job], Outcome], jobs: Iterable[Job]) -> Iterator[Outcome]:
    """As `map`, in order. Ctrl-C is left to this process, which ends the workers as it leaves the block."""
    with Pool(initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)) as pool:
        yield from pool.imap(work, jobs)
