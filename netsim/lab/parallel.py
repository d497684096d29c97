"""Runs independent jobs in parallel, one process for each CPU."""

import signal
from collections.abc import Callable, Iterable, Iterator
from multiprocessing import Pool
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")


def parallel_map(work: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
    """As `map`, in order. Ctrl-C is left to this process, which ends the workers as it leaves the block."""
    with Pool(initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)) as pool:
        yield from pool.imap(work, jobs)
