import asyncio
from functools import partial

from udpgame.cli import bot_scheduler
from udpgame.cli.bot_scheduler import TIME_SLICE_SECONDS, BotScheduler


def test_slow_bots_take_turns_and_the_event_loop_runs_between_them(monkeypatch):
    log = []
    monkeypatch.setattr(bot_scheduler, "monotonic", lambda: len(log) * 0.6 * TIME_SLICE_SECONDS)

    async def play():
        scheduler, turns = BotScheduler(), [partial(log.append, name) for name in "abcde"]
        task = asyncio.create_task(scheduler.run())
        for _ in range(5):
            for turn in turns * 3:  # Snapshots come faster than the bots can answer them.
                scheduler.add(turn)
            await asyncio.sleep(0)
            log.append(" ")
        task.cancel()

    asyncio.run(play())
    assert "".join(log) == "ab cd ea bc da "
