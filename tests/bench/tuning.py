"""The tuning table: each target for the netcode, measured in virtual time. Exits 1 if any is missed.

python -m tests.bench.tuning [--trace UP_FILE DOWN_FILE]...
"""

import argparse
import shlex
import sys
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from netsim.lab.experiment import Experiment
from netsim.lab.parallel import parallel_map
from netsim.link.grammar import LinkError, parse_two_way
from udpgame.protocol.delivery import Delivery

DELAY = "delay 50ms"
HEADROOM = 1.3
BASE = Experiment(parse_two_way(DELAY), period=0.1, seconds=3600)
"""An hour of four players is about 26,000 keystrokes and, since they shoot each other, over 1,000 games."""


class Check(NamedTuple):
    target: str
    measured: str
    met: bool


def over(base, words, **changes):
    return replace(base, link=parse_two_way(f"{DELAY} {words}"), **changes)


def p99(report):
    return report["confirmation_ms"]["p99"]


def p99_within(report, factor, baseline, of):
    measured = f"{p99(report):,.0f} ms against {p99(baseline):,.0f}: {p99(report) / p99(baseline):.2f} x"
    return Check(f"p99 at most {factor} x {of}", measured, p99(report) <= factor * p99(baseline))


def check_clean(clean):
    snapshots, ticks = clean["down"]["kinds"]["snapshot"], clean["ticks"]["sent"]
    each = (clean["up"]["kinds"]["command"] + clean["down"]["kinds"]["receipt"]) / clean["commands"]["sent"]
    return [
        Check("one snapshot a tick", f"{snapshots:,} for {ticks:,} ticks", snapshots == ticks),
        Check("at most 2 datagrams a keystroke", f"{each:.2f}, counting receipts", each <= 2),
    ]


def check_light_loss(report, clean):
    return [p99_within(report, 1.15, clean, "the clean link's")]


def check_heavy_loss(report, clean, games=1000):
    run, shown = report["commands"]["run_percent"], report["ticks"]["shown_percent"]
    owed, evictions = report["final_scores"]["owed"], report["false_evictions"]
    lost = owed - report["final_scores"]["delivered"]
    return [
        p99_within(report, 1.25, clean, "the clean link's"),
        Check("99.5% of commands run", f"{run:.2f}%", run >= 99.5),
        Check("95% of ticks shown", f"{shown:.2f}%", shown >= 95),
        Check(
            f"in {games:,} games, no false eviction and no lost score",
            f"{evictions} and {lost} in {owed:,}",
            owed >= games and not (evictions or lost),
        ),
    ]


def congested(base):
    """With copies off, with them on, and with no back-off: on a link sized for the first."""
    unlimited = over(base, "loss 10%", delivery=Delivery.REPEAT).run()
    texts = {
        way: f"{DELAY} loss 10% limit 20 rate {HEADROOM * unlimited[way]['kbit_per_second_each']:.1f}kbit"
        for way in ("up", "down")
    }
    narrow = replace(base, link=parse_two_way(**texts))
    return [replace(narrow, delivery=Delivery.REPEAT), narrow, replace(narrow, back_off=False)]


def check_congested(copies_off, adaptive, no_back_off):
    control = p99_within(no_back_off, 1.2, copies_off, "")
    return [
        p99_within(adaptive, 1.2, copies_off, "that with copies off"),
        Check("without back-off, that is missed", control.measured, not control.met),
    ]


def traced(base, up, down):
    paths = {"up": up, "down": down}
    link = parse_two_way(**{way: f"{DELAY} trace {shlex.quote(str(path))}" for way, path in paths.items()})
    return replace(base, link=link)


def check_trace(report):
    evictions, freeze = report["false_evictions"], report["longest_freeze_ms"]
    measured = f"{evictions} in {report['final_scores']['owed']} games; longest freeze {freeze:,.0f} ms"
    return [Check("nobody evicted", measured, not evictions)]


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.bench.tuning", description=__doc__.splitlines()[0])
    parser.add_argument("--trace", nargs=2, metavar=("UP", "DOWN"), type=Path, action="append", default=[])
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    base = replace(BASE, seed=args.seed)
    shorter = replace(base, seconds=900)
    try:
        traces = [traced(shorter, *paths) for paths in args.trace]
    except LinkError as error:
        parser.error(str(error))

    experiments = [base, over(base, "loss 10%"), over(base, "loss 30%"), *congested(shorter), *traces]
    clean, light, heavy, *rest = parallel_map(Experiment.run, experiments)
    narrow = {way: rest[0][way]["link"].split("rate ")[1].split()[0] for way in ("up", "down")}
    rows = [
        ("clean", check_clean(clean)),
        ("10% loss", check_light_loss(light, clean)),
        ("30% loss", check_heavy_loss(heavy, clean)),
        ("10% loss, limit 20, {up} up, {down} down".format(**narrow), check_congested(*rest[:3])),
        *((up.stem, check_trace(report)) for (up, _), report in zip(args.trace, rest[3:], strict=True)),
    ]
    print("| Link | Target | Measured | |\n|---|---|---|---|")
    for link, checks in rows:
        for index, (target, measured, met) in enumerate(checks):
            print(f"| {'' if index else link} | {target} | {measured} | {'met' if met else 'MISSED'} |")
    if not traces:
        print("| cellular traces | nobody evicted | not measured: give --trace UP DOWN | |")
    return 0 if all(check.met for _, checks in rows for check in checks) else 1


if __name__ == "__main__":
    sys.exit(main())
