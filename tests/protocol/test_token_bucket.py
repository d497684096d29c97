import pytest

from udpgame.protocol.token_bucket import TokenBucket


@pytest.mark.parametrize("start", [0, 1e7])
def test_it_gives_a_burst_and_then_its_rate(start):
    bucket = TokenBucket(rate=30, burst=100)
    assert sum(bucket.take(start) for _ in range(500)) == 100
    assert sum(bucket.take(start + 2) for _ in range(500)) == 60
    assert not bucket.take(start + 1000, 101)
    assert bucket.take(start + 1000, 100)
