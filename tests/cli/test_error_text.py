"""What the commands write to standard error."""

import json

import pytest

from udpgame.cli.storage_report import report_unstored
from udpgame.cli.user_bot import report_bot_error


def test_a_bots_traceback_cannot_steer_the_terminal(capsys):
    report_bot_error("the bot failed", ValueError("no player called \x1b[2Jeve"))
    assert capsys.readouterr().err == "ValueError: no player called ?[2Jeve\n"


@pytest.mark.parametrize(
    ("trouble", "ending"),
    [
        ({}, "."),
        (
            {"scores": {"problem": "the disk is full", "cure": "free some"}},
            ", because the disk is full; free some.",
        ),
    ],
)
def test_pending_results_are_reported_in_a_whole_sentence(capsys, trouble, ending):
    counts = {"results_pending": 2, "results_lost": 0, "results_unsaved": 0}
    report_unstored(json.dumps({"trouble": trouble, "pending_folder": "pending", **counts}))
    assert capsys.readouterr().err == f"2 results wait in pending for the next start{ending}\n"
