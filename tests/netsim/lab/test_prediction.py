"""The targets for prediction, at 100 ms each way. docs/netsim.md has the figures from longer runs."""

import pytest

from netsim.lab.experiment import Experiment
from netsim.lab.report_text import as_text
from netsim.lab.screen import FRAME_SECONDS
from netsim.link.grammar import parse_two_way

LOSSY = "delay 100ms 20ms loss 20%"


def run(game, link, **settings):
    seconds = 30 if game == "crash" else 20  # A round of crash takes 8 s to start.
    return Experiment(parse_two_way(link), game, players=2, seconds=seconds, screens=True, **settings).run()


@pytest.mark.parametrize("game", ["shooter", "crash"])
def test_with_loss_a_key_shows_within_a_tick_and_a_frame_and_corrections_are_small(game):
    report = run(game, LOSSY)
    assert report["response_ms"]["count"] > 20
    assert report["response_ms"]["p99"] <= 1000 * (report["period"] + FRAME_SECONDS)
    assert report["corrections"]["within_2_cells_percent"] >= 95
    assert report["corrections"]["largest_cells"] > 0
    assert "within one cell" in as_text(report)


@pytest.mark.parametrize("game", ["shooter", "crash"])
def test_on_a_clean_link_corrections_are_within_a_cell(game):
    assert run(game, "delay 100ms")["corrections"]["within_1_cell_percent"] >= 99


@pytest.mark.parametrize(("game", "predict"), [("crash", False), ("grid", True)])
def test_without_prediction_a_key_shows_when_it_is_confirmed(game, predict):
    report = run(game, LOSSY, predict=predict)
    assert (report["predict"], report["corrections"]["count"]) == (False, 0)
    assert 0 <= report["response_ms"]["p50"] - report["confirmation_ms"]["p50"] <= 1000 * FRAME_SECONDS
