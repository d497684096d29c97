"""A standard set of links, each run with several seeds, by the real sender and by the ideal one."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import median
from typing import Any, NamedTuple

from netsim.lab.experiment import Experiment
from netsim.lab.parallel import parallel_map
from netsim.lab.policies import is_built_in
from netsim.lab.report import Report, format_number
from netsim.link.grammar import parse_two_way
from netsim.link.spec import TwoWaySpec
from udpgame.cli.progress import ProgressBar
from udpgame.protocol.delivery import Delivery

VERSION = 1
"""Of the JSON's keys."""
DELAY = "delay 50ms"
FADE_SECONDS, FADE_EVERY_SECONDS = 2, 15

_FIGURES = {
    "p50_ms": ("confirmation_ms", "p50"),
    "p99_ms": ("confirmation_ms", "p99"),
    "views_per_second": ("views", "per_second"),
    "up_kbit_per_second": ("up", "kbit_per_second_each"),
    "down_kbit_per_second": ("down", "kbit_per_second_each"),
    "up_bytes": ("up", "bytes"),
    "down_bytes": ("down", "bytes"),
}
"""Where each of the suite's figures is in a run's report."""
_COLUMNS = (
    ("p50 ms", "p50_ms", 0),
    ("p99 ms", "p99_ms", 0),
    ("views/s", "views_per_second", 1),
    ("up kbit/s", "up_kbit_per_second", 1),
    ("down kbit/s", "down_kbit_per_second", 1),
)


class SuiteLink(NamedTuple):
    name: str
    spec: TwoWaySpec
    shared: bool = False


def standard_links(seconds: float, players: int) -> list[SuiteLink]:
    fades = " ".join(
        f"step {start}s 1kbit step {start + FADE_SECONDS}s 200kbit"
        for start in range(5, int(seconds) - FADE_SECONDS, FADE_EVERY_SECONDS)
    )
    texts = {
        "clean": DELAY,
        "loss-10": f"{DELAY} loss 10%",
        "loss-30": f"{DELAY} loss 30%",
        "bursts": f"{DELAY} loss gemodel 5% 20%",
        "30kbit": f"{DELAY} rate 30kbit 28",
        "56kbit-lossy": f"{DELAY} rate 56kbit 28 loss 5%",
        "20kbit-far": "delay 650ms loss 2% rate 20kbit 28",
        "short-queue": f"{DELAY} rate 30kbit 28 limit 4",
        "fades": f"{DELAY} rate 200kbit 28 {fades}",
        "step": f"{DELAY} rate 1mbit 28 step {seconds / 3:.3f}s 30kbit step {2 * seconds / 3:.3f}s 1mbit",
        "shared": f"{DELAY} rate {30 * players}kbit 28",
    }
    return [SuiteLink(name, parse_two_way(text), shared=name == "shared") for name, text in texts.items()]


def recorded_link(name: str, up: str, down: str) -> SuiteLink:
    """`up` and `down` are the paths of capacity traces."""
    up_text, down_text = (f"{DELAY} trace {shlex.quote(path)}" for path in (up, down))
    return SuiteLink(name, parse_two_way(up=up_text, down=down_text))


def run_suite(base: Experiment, links: Sequence[SuiteLink], seeds: int) -> Report:
    # Every student's policy is compared with the same ideal.
    for_ideal = base if is_built_in(base.delivery) else replace(base, delivery=Delivery.ADAPTIVE)
    experiments = [
        replace(
            for_ideal if ideal else base,
            link=link.spec,
            shared=link.shared,
            ideal=ideal,
            seed=base.seed + offset,
        )
        for link in links
        for ideal in (False, True)
        for offset in range(seeds)
    ]
    reports = []
    with ProgressBar(len(experiments), "runs") as bar:
        for report in parallel_map(Experiment.run, experiments):
            reports.append(report)
            bar.update(len(reports))
    summaries = (_summarize(reports[first : first + seeds]) for first in range(0, len(reports), seeds))
    return {
        "version": VERSION,
        **{key: reports[0][key] for key in ("game", "players", "period", "seconds", "delivery")},
        "seeds": list(range(base.seed, base.seed + seeds)),
        "links": [
            {
                "name": link.name,
                "up": str(link.spec.up),
                "down": str(link.spec.down),
                "shared": link.shared,
                "real": next(summaries),
                "ideal": next(summaries),
            }
            for link in links
        ],
    }


def _summarize(reports: Sequence[Report]) -> dict[str, Any]:
    """The median of the seeds. A figure is None if any seed had no sample, which must not look good."""
    summary: dict[str, Any] = {}
    for name, (group, key) in _FIGURES.items():
        values = [report[group][key] for report in reports]
        summary[name] = None if None in values else round(median(values), 2)
    return summary | {
        "p99_ms_by_seed": [report["confirmation_ms"]["p99"] for report in reports],
        "down_share_percent_by_seed": [report["down_share_percent"] for report in reports],
        "false_evictions": sum(report["false_evictions"] for report in reports),
    }


def as_table(suite: Report) -> str:
    heading = "{game}, players {players}, period {period:g} s, {seconds:g} s, delivery {delivery}"
    rows = [["link", *(title for title, _, _ in _COLUMNS), "p99 / ideal"], *map(_cells, suite["links"])]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        [
            heading.format(**suite),
            f"Median of seeds {suite['seeds'][0]} to {suite['seeds'][-1]}, with the ideal in brackets. "
            "Times are from keystroke to confirmation.\n",
            *(
                "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
                for name, *cells in rows
            ),
            *(note for link in suite["links"] for note in _notes(link)),
        ]
    )


def _cells(link: Report) -> list[str]:
    real, ideal = link["real"], link["ideal"]
    pairs = (
        f"{format_number(real[key], decimals)} ({format_number(ideal[key], decimals)})"
        for _, key, decimals in _COLUMNS
    )
    ratio = real["p99_ms"] / ideal["p99_ms"] if real["p99_ms"] and ideal["p99_ms"] else None
    return [link["name"], *pairs, format_number(ratio, 2)]


def _notes(link: Report) -> Iterator[str]:
    real = link["real"]
    if link["shared"]:
        shares = min(real["down_share_percent_by_seed"], key=lambda shares: min(each or 0 for each in shares))
        listed = ", ".join(f"{format_number(share, 1)}%" for share in shares)
        yield f"{link['name']}: in the least fair seed, the players' shares of the bytes down were {listed}"
    if real["false_evictions"]:
        yield f"{link['name']}: {real['false_evictions']} false evictions in all"
