import base64
import json
import re
import zlib

import pytest

from tests.displays.web.test_frames import SAMPLES
from tests.displays.web.visitor import Screen
from tests.storage.test_rounds import MARKED, marked  # noqa: F401
from udpgame import Replay
from udpgame.cli.main import main

GRID = next(path for path in SAMPLES if path.name.startswith("grid"))


def export(replay, folder, *flags):
    page = folder / "out.html"
    assert main(["export", str(replay), str(page), *flags]) == 0
    return json.loads(re.search('id="recording">(.*)</script>', page.read_text("utf-8"))[1])


def last_picture(recording):
    screen = Screen()
    for _, frame in json.loads(zlib.decompress(base64.b64decode(recording["chunks"][-1][1]))):
        screen.apply(frame)
    return list(screen.entities.values())


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.stem)
def test_a_released_replay_is_exported_whole_and_small(path, tmp_path):
    recording = export(path, tmp_path)
    with Replay(path) as replay:
        seconds = (replay.last_tick - replay.first_tick) * replay.header.period
    assert recording["seconds"] == pytest.approx(seconds, abs=0.001)
    assert last_picture(recording)
    assert len(str(recording["chunks"])) / seconds * 60 < 1_900_000


def test_from_and_to_choose_a_part(tmp_path):
    part = export(GRID, tmp_path, "--from", "0:02", "--to", "6s")
    assert part["seconds"] == 4
    assert last_picture(part) == last_picture(export(GRID, tmp_path, "--to", "6"))
    assert last_picture(part) != last_picture(export(GRID, tmp_path, "--to", "4"))


def test_the_waiting_between_rounds_is_left_out_unless_it_is_asked_for(marked, tmp_path):  # noqa: F811
    assert [start for _, start in export(marked, tmp_path)["rounds"]] == [0, 5.4, 7, 11.6]
    starts = [start for _, start in export(marked, tmp_path, "--keep-waiting")["rounds"]]
    assert starts == pytest.approx([(first - 1) * 0.2 for _, first, _ in MARKED])
    assert export(marked, tmp_path, "--from", "15")["rounds"] == [["Round 4", 0]]


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ([GRID, "out.html", "--from", "500"], "past the end"),
        ([GRID, "out.html", "--from", "5", "--to", "5"], "later than"),
        ([GRID, "out.html", "--to", "1:75"], "such as 1:30"),
        ([GRID, "missing/out.html"], "cannot write"),
        (["out.html", "den.replay"], "must end in .html"),
        (["out.html", "out.html"], "not a udpgame replay"),
    ],
)
def test_a_mistake_is_named_and_destroys_nothing(words, complaint, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (page := tmp_path / "out.html").write_text("an earlier export, which must stay")
    try:
        status = main(["export", *map(str, words)])
    except SystemExit as exit:
        status = exit.code
    assert status
    assert complaint in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [page]
    assert page.read_text() == "an earlier export, which must stay"
