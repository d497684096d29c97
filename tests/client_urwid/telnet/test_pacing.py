import asyncio
from collections import Counter

import pytest

from client_urwid.telnet.pacing import FrameLimiter, FrameQueue
from client_urwid.telnet.session import KEY_BURST, KEYS_PER_SECOND
from udpgame.protocol.token_bucket import TokenBucket


def frames_in_10_seconds(peers, frame_seconds):
    """Peers that always have something to draw, on a clock that drawing advances."""

    async def run():
        queue, frames, now = FrameQueue(), Counter(), 0.0
        limiters = [FrameLimiter(queue, lambda: None) for _ in range(peers)]
        serving = asyncio.create_task(queue.serve())
        while now < 10:
            drawn = [limiter for limiter in limiters if not limiter.seconds_to_wait(now)]
            assert len(drawn) <= 1, "sockets are read between any two frames"
            frames.update(drawn)
            now += frame_seconds if drawn else 0.001
            await asyncio.sleep(0)
        serving.cancel()
        return [frames[limiter] for limiter in limiters]

    return asyncio.run(run())


@pytest.mark.parametrize(("peers", "expected"), [(1, 150), (15, 150), (50, 66)])
def test_peers_get_15_frames_a_second_or_an_equal_share(peers, expected):
    frames = frames_in_10_seconds(peers, 0.003)
    assert expected - 1 <= min(frames) <= max(frames) <= expected + 2


def test_a_held_key_all_gets_through_and_a_flood_does_not():
    limit = TokenBucket(KEYS_PER_SECOND, KEY_BURST)
    assert all(limit.take(100 + repeat / 60) for repeat in range(6000))
    assert sum(limit.take(200 + step / 10_000, 10) for step in range(10_000)) < 140
    assert limit.take(201.1)
