"""`netsim run`."""

import argparse
import json
from dataclasses import replace

from netsim.cli.experiment_arguments import open_trace, read_experiment
from netsim.cli.output import write_output
from netsim.errors import UsageError
from netsim.files import create_text
from netsim.lab.datagram_log import DatagramLog
from netsim.lab.events import Listener
from netsim.lab.excerpts import Keystroke, SpanOfTime
from netsim.lab.report_text import as_text, heading
from netsim.lab.sequence_diagram import draw_diagram
from netsim.link.description import describe


def main(args: argparse.Namespace) -> int:
    experiment = replace(read_experiment(args), delivery=args.delivery, shared=args.shared, ideal=args.ideal)
    experiment = replace(experiment, screens=True, predict=not args.no_predict)
    if args.events and not args.trace:
        raise UsageError("--events adds rows to a trace; add --trace FILE")
    chooser = _excerpt_chooser(args)
    listeners: list[Listener] = [chooser.add] if chooser else []
    with open_trace(args.trace) as trace:
        report = experiment.run([*listeners, DatagramLog(trace, args.events).add] if trace else listeners)
    write_output(json.dumps(report) if args.json else f"{describe(experiment.link)}\n{as_text(report)}")
    if chooser:
        excerpt = chooser.excerpt()
        with create_text(args.timeline, "the timeline") as file:
            file.write(draw_diagram(excerpt, [*describe(experiment.link).splitlines(), heading(report)]))
        if not args.json:
            write_output(f"\nWrote {args.timeline}. {excerpt.title}.")
    return 0


def _excerpt_chooser(args: argparse.Namespace) -> Keystroke | SpanOfTime | None:
    if args.client and not args.span:
        raise UsageError("--client says whose --span to draw; add --span START END")
    if not args.timeline:
        if args.keystroke or args.span:
            raise UsageError("--keystroke and --span choose what to draw; add --timeline FILE.svg")
        return None
    if args.timeline.suffix.lower() != ".svg":
        raise UsageError("--timeline must end in .svg")
    if not args.span:
        return Keystroke(args.keystroke)
    if args.span[0] >= args.span[1]:
        raise UsageError("--span takes a start and then a later end, in seconds, such as 10 10.5")
    if (client := args.client or 1) > args.players:
        raise UsageError(f"--client: there are only {args.players} players")
    return SpanOfTime(client, *args.span)
