"""Ranking bots by playing many rounds in the simulation (docs/tournaments.md).

    pool.py         in the command's process: gives heats to the workers
    worker.py       a process for each core, which loads the bots once
    watchdog.py     forks a process for each heat, and ends it if a bot hangs
    heat.py         in that process: the bots play

Every heat starts from the same copy of the loaded bots, so it does not matter which worker plays it, or when.
"""
