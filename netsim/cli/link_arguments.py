"""--link, --up, --down, --schedule and --seed, the same for every command that takes a link."""

import argparse
from dataclasses import replace

from netsim.link.grammar import LinkError, parse_link
from netsim.link.model import DEFAULT_SEED
from netsim.link.schedule import add_schedule
from netsim.link.spec import Direction, LinkSpec, TwoWaySpec


def add_link_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "the link",
        "SPEC is a preset (see `netsim presets`), tc-netem's words in quotes, or both:\n"
        "  delay T [JITTER]   distribution normal|pareto|...   reorder P [gap N]\n"
        "  loss P   loss gemodel p [r [1-h [1-k]]]   loss state p13 [p31 ...]\n"
        "  duplicate P   corrupt P   rate R [OVERHEAD]   trace FILE   limit N\n"
        "  slot MIN [MAX]   mtu N   outage START LENGTH [every T]\n"
        "  step TIME RATE   at TIME SPEC   seed N\n"
        "A whole `tc qdisc add dev eth0 root netem ...` command also works.",
    )
    group.add_argument(
        "--link", metavar="SPEC", default="", help="each direction, separately (default: clean)"
    )
    group.add_argument("--up", metavar="SPEC", help="client to server, in place of --link")
    group.add_argument("--down", metavar="SPEC", help="server to client, in place of --link")
    group.add_argument(
        "--schedule", metavar="FILE", help="lines such as `10s loss 5%%`, each of which replaces the link"
    )
    group.add_argument(
        "--seed",
        metavar="N",
        type=int,
        help=f"the same seed makes the same choices (default: {DEFAULT_SEED})",
    )


def read_link_arguments(args: argparse.Namespace) -> tuple[TwoWaySpec, int]:
    """The link and the run's seed. A `seed` word means --seed, so it moves out of the specs."""
    up, down = _read_direction(args, "up"), _read_direction(args, "down")
    try:
        up, down = add_schedule(TwoWaySpec(up, down), args.schedule)
    except LinkError as error:
        raise LinkError(f"--schedule: {error}") from None
    seeds = sorted({seed for seed in (args.seed, up.seed, down.seed) if seed is not None})
    if len(seeds) > 1:
        raise LinkError(f"'seed' is given as both {seeds[0]} and {seeds[1]}; keep one")
    return TwoWaySpec(replace(up, seed=None), replace(down, seed=None)), seeds[0] if seeds else DEFAULT_SEED


def _read_direction(args: argparse.Namespace, direction: Direction) -> LinkSpec:
    option = "link" if getattr(args, direction) is None else direction
    try:
        return parse_link(getattr(args, option), direction)
    except LinkError as error:
        raise LinkError(f"--{option}: {error}") from None
