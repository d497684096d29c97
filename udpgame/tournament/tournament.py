"""A tournament's rounds, and each bot's result in each."""

from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Sequence
from typing import NamedTuple

from udpgame.tournament.heat import Forfeit, HeatResult
from udpgame.tournament.plan import Job, Plan
from udpgame.tournament.pool import Pool
from udpgame.tournament.schedule import Heat, heats_of

TRIAL_ROUNDS = 8
"""A bot that hangs in all of these rounds is not called again, since each hang wastes the time limit."""
WITHDRAWN = Forfeit(0, f"not called, because it hung in each of the first {TRIAL_ROUNDS} rounds")


class Entry(NamedTuple):
    """One bot's result in one round."""

    round: int
    heat: int
    seat: int
    bot: int
    score: float
    forfeit: Forfeit | None


def entries(heat: Heat, result: HeatResult) -> list[Entry]:
    return [
        Entry(heat.round, heat.number, seat, bot, result.scores[seat - 1], result.forfeits.get(seat))
        for seat, bot in enumerate(heat.bots[: heat.counted], 1)
    ]


def play_rounds(
    plan: Plan, seats: int, rounds: Sequence[int], workers: int, inspect: bool = False
) -> Generator[tuple[Heat, HeatResult], None, None]:
    """Play these rounds, which are in rising order. Each goes the same way, whichever others are played."""
    withdrawn: dict[int, Forfeit] = {}

    def jobs(numbers: Iterable[int]) -> Iterator[Job]:
        for number in numbers:
            for heat in heats_of(number, len(plan.bots), seats, plan.seed):
                yield Job(heat, withdrawn, inspect and number in rounds)

    later = [number for number in rounds if number > TRIAL_ROUNDS]
    hangs: Counter[int] = Counter()
    with Pool(plan, workers) as pool:
        for heat, result in pool.play(jobs(range(1, TRIAL_ROUNDS + 1) if later else rounds)):
            hangs.update(each.bot for each in entries(heat, result) if each.forfeit and each.forfeit.hung)
            if heat.round in rounds:
                yield heat, result
        withdrawn.update({bot: WITHDRAWN for bot, count in hangs.items() if count == TRIAL_ROUNDS})
        yield from pool.play(jobs(later))
