"""`netsim timeline`."""

import argparse
from dataclasses import replace

from netsim.cli.experiment_arguments import read_experiment
from netsim.cli.output import write_output
from netsim.lab.chart import check_chart_path
from netsim.lab.timeline import draw_timeline
from netsim.link.description import describe


def main(args: argparse.Namespace) -> int:
    experiment = replace(read_experiment(args), delivery=args.delivery, shared=args.shared)
    check_chart_path(args.chart)
    write_output(describe(experiment.link))
    draw_timeline(experiment, args.chart)
    write_output(f"Wrote {args.chart}.")
    return 0
