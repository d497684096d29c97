"""--link, --up, --down and --seed, the same for every command that takes a link."""

import argparse
from dataclasses import replace

from netsim.grammar import LinkError, TwoWaySpec, parse_link, parse_two_way
from netsim.link import DEFAULT_SEED


def add_link_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "the link",
        "SPEC is a preset (see `netsim presets`), tc-netem's words in quotes, or both:\n"
        "  delay T [JITTER]   distribution uniform|normal   reorder P [gap N]\n"
        "  loss P   loss gemodel p [r [1-h [1-k]]]   loss state p13 [p31 ...]\n"
        "  duplicate P   corrupt P   rate R [OVERHEAD]   trace FILE   limit N\n"
        "  mtu N   outage START LENGTH [every T]   seed N",
    )
    group.add_argument(
        "--link", metavar="SPEC", default="", help="each direction, separately (default: clean)"
    )
    group.add_argument("--up", metavar="SPEC", help="client to server, in place of --link")
    group.add_argument("--down", metavar="SPEC", help="server to client, in place of --link")
    group.add_argument(
        "--seed",
        metavar="N",
        type=int,
        help=f"the same seed makes the same choices (default: {DEFAULT_SEED})",
    )


def read_link_arguments(args: argparse.Namespace) -> tuple[TwoWaySpec, int]:
    """The link and the run's seed. A `seed` word means --seed, so it moves out of the specs."""
    for option in "link", "up", "down":
        try:
            parse_link(getattr(args, option) or "")
        except LinkError as error:
            raise LinkError(f"--{option}: {error}") from None
    up, down = parse_two_way(args.link, up=args.up, down=args.down)
    seeds = sorted({args.seed, up.seed, down.seed} - {None})
    if len(seeds) > 1:
        raise LinkError(f"'seed' is given as both {seeds[0]} and {seeds[1]}; keep one")
    return TwoWaySpec(replace(up, seed=None), replace(down, seed=None)), seeds[0] if seeds else DEFAULT_SEED
