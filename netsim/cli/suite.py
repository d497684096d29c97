"""`netsim suite`."""

import argparse
import json
from dataclasses import replace
from pathlib import Path

from netsim.cli.experiment_arguments import read_experiment
from netsim.cli.output import write_output
from netsim.errors import UsageError
from netsim.lab.experiment import Experiment
from netsim.lab.suite import SuiteLink, as_table, recorded_link, run_suite, standard_links


def main(args: argparse.Namespace) -> int:
    base = replace(read_experiment(args), delivery=args.delivery)
    suite = run_suite(base, _choose_links(args, base), args.seeds)
    write_output(json.dumps(suite) if args.json else as_table(suite))
    return 0


def _choose_links(args: argparse.Namespace, base: Experiment) -> list[SuiteLink]:
    """The links that the arguments name, or else the whole standard set."""
    standard = {link.name: link for link in standard_links(base.seconds, base.players)}
    for name in args.only:
        if name not in standard:
            raise UsageError(f"--only: there is no link {name!r}; the links are: {', '.join(standard)}")
    links = [standard[name] for name in args.only]
    links += [recorded_link(Path(down).stem, up, down) for up, down in args.recorded]
    if args.link or args.up or args.down or args.schedule:
        links.append(SuiteLink("--link", base.link, args.shared))
    elif args.shared:
        raise UsageError("--shared applies to a link of your own; add --link")
    return links or list(standard.values())
