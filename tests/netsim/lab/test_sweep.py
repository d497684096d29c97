import csv
import json
import sys

from netsim.cli import main
from netsim.lab.sweep import Spread, spreads

QUICK = ["--players", "1", "--seconds", "10"]


def test_each_row_is_a_run_that_can_be_repeated_and_the_chart_names_the_strategies(tmp_path, capsys):
    files = ["--csv", str(tmp_path / "s.csv"), "--chart", str(tmp_path / "s.svg")]
    assert (
        main(
            [
                "sweep",
                "--link",
                "delay 9ms loss {}%",
                "--values",
                "30,100",
                "0",
                "--seeds",
                "2",
                *QUICK,
                *files,
            ]
        )
        == 0
    )
    rows = list(csv.DictReader((tmp_path / "s.csv").read_text().splitlines()))
    assert [(float(row["value"]), row["delivery"], row["seed"]) for row in rows] == [
        (value, delivery, seed)
        for value in (0, 30, 100)
        for delivery in ("once", "repeat", "adaptive")
        for seed in "12"
    ]
    chart = (tmp_path / "s.svg").read_text()
    assert all(text in chart for text in ("once: ", "repeat: ", "adaptive: ", "<!-- loss (%) -->"))

    row = rows[9]
    capsys.readouterr()
    main(
        [
            "run",
            "--json",
            "--link",
            row["up_link"],
            "--delivery",
            row["delivery"],
            "--seed",
            row["seed"],
            *QUICK,
        ]
    )
    report = json.loads(capsys.readouterr().out)
    assert (float(row["confirmation_ms_p99"]), int(row["down_bytes"])) == (
        report["confirmation_ms"]["p99"],
        report["down"]["bytes"],
    )


def test_the_spread_is_across_seeds():
    rows = [{"delivery": "once", "value": 5, "x": x} for x in (9, None, 1, 2)]
    assert spreads(rows, "x") == {"once": {5: Spread(1, 2, 9)}}


def test_without_the_extra_it_says_how_to_install_it(monkeypatch, capsys):
    monkeypatch.delitem(sys.modules, "netsim.cli.sweep", raising=False)
    monkeypatch.setitem(sys.modules, "tqdm", None)
    assert main(["sweep", "--link", "loss {}%"]) == 1
    cure = f"{sys.executable} -m pip install 'udpgame[lab]'"
    assert capsys.readouterr().err == f"netsim sweep: this needs tqdm; install it with: {cure}\n"
