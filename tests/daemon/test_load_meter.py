import pytest

from udpgame.daemon.load_meter import LoadMeter


@pytest.mark.parametrize(("received", "busy"), [(50, 0.09), (100, 0.09), (8000, 0.011)])
def test_reading_counts_as_load_unless_it_is_a_flood(received, busy):
    meter = LoadMeter(0)
    meter.add_ticking(0.01, sent=100)
    meter.add_reading(0.08, received)
    assert meter.take_sample(0.09) is None
    assert meter.take_sample(0.1) == pytest.approx((busy, 0.1))
    assert meter.take_sample(5.1) == pytest.approx((0, 5))


def test_a_crowd_that_joins_at_once_is_no_load():
    meter = LoadMeter(0)
    meter.add_ticking(0.01, sent=1000)
    for _ in range(200):
        meter.add_handshake(0.0004)
    meter.add_reading(0.085, received=300)
    assert meter.take_sample(0.1) == pytest.approx((0.015, 0.1))
