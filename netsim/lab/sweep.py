"""One experiment over a range of links, under each strategy and with several seeds."""

import csv
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import median
from typing import Any, NamedTuple, TextIO

from netsim.lab.experiment import Experiment
from netsim.lab.parallel import parallel_map
from netsim.lab.report import format_number
from netsim.link.spec import TwoWaySpec

Row = dict[str, Any]
"""One run's report with its keys flattened, as in confirmation_ms_p99, and the swept `value`."""
_NOT_COLUMNS = ("views", "down_share_percent", "shared", "ideal")
"""Keys of a report that version 1 of the CSV does not have."""


class Measure(NamedTuple):
    column: str
    title: str


MEASURES = (
    Measure("confirmation_ms_p99", "Keystroke to confirmation, p99 (ms)"),
    Measure("ticks_shown_percent", "Ticks shown (%)"),
    Measure("both_kbit_per_second_each", "Traffic per player, both ways (kbit/s)"),
)


class Spread(NamedTuple):
    least: float
    median: float
    most: float


def sweep(
    base: Experiment, links: Mapping[float, TwoWaySpec], deliveries: Sequence[str], seeds: int
) -> Iterator[Row]:
    jobs = (
        (value, replace(base, link=link, delivery=delivery, seed=base.seed + offset))
        for value, link in links.items()
        for delivery in deliveries
        for offset in range(seeds)
    )
    return parallel_map(_run, jobs)


def _run(job: tuple[float, Experiment]) -> Row:
    value, experiment = job
    report = {key: value for key, value in experiment.run().items() if key not in _NOT_COLUMNS}
    both = round(sum(report[way]["kbit_per_second_each"] for way in ("up", "down")), 2)
    return {"value": value, **dict(_flatten(report)), "both_kbit_per_second_each": both}


def _flatten(report: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in report.items():
        if not isinstance(value, dict):
            yield prefix + key, value
        elif key != "kinds":  # Its keys differ from run to run.
            yield from _flatten(value, f"{prefix}{key}_")


def spreads(rows: Sequence[Row], column: str) -> dict[str, dict[float, Spread]]:
    """Across seeds, by strategy and then value. A value at which no run had a sample is left out."""
    samples: dict[str, dict[float, list[float]]] = {row["delivery"]: {} for row in rows}
    for row in rows:
        if row[column] is not None:
            samples[row["delivery"]].setdefault(row["value"], []).append(row[column])
    return {
        delivery: {value: Spread(min(found), median(found), max(found)) for value, found in values.items()}
        for delivery, values in samples.items()
    }


def write_csv(rows: Sequence[Row], file: TextIO) -> None:
    writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)


def as_table(rows: Sequence[Row]) -> str:
    values = list(dict.fromkeys(row["value"] for row in rows))
    lines, width = [], max(10, *(len(row["delivery"]) for row in rows))
    for column, title in MEASURES:
        lines += [
            "",
            f"{title}, median of the seeds",
            f"{'{}':<{width}}" + "".join(f" {v:>9g}" for v in values),
        ]
        for delivery, found in spreads(rows, column).items():
            cells = (format_number(found[value].median if value in found else None, 1) for value in values)
            lines.append(f"{delivery:<{width}}" + "".join(f" {cell:>9}" for cell in cells))
    return "\n".join(lines)
