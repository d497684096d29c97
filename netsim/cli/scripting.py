"""What `netsim proxy` and `netsim exec` share: the options for scripts, and reporting."""

import argparse
import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from netsim.cli.output import write_diagnostic
from netsim.files import check_writable, create_text
from netsim.realtime.control import check_control_path, control_socket
from netsim.realtime.emulator import Emulator


def add_script_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("for scripts")
    group.add_argument("--json", action="store_true", help="give the summary as one line of JSON")
    group.add_argument(
        "--summary", metavar="FILE", help="write the summary to this file, and do not print it"
    )
    group.add_argument(
        "--control", metavar="SOCKET", help="make this Unix socket, for `netsim set` and `netsim stats`"
    )


@contextmanager
def running(emulator: Emulator, args: argparse.Namespace, show: Callable[[str], None]) -> Iterator[None]:
    """Run the emulator with its control socket. At the end, give the summary to `show` or to its file."""
    # Starting the emulator replaces its capture file, so a bad path must be refused before that.
    if args.control:
        check_control_path(args.control)
    if args.summary:
        check_writable(args.summary, "the summary")
    with ExitStack() as files:
        with ExitStack() as stack:
            stack.enter_context(emulator)
            if args.control:
                stack.enter_context(control_socket(args.control, emulator))
            file = files.enter_context(create_text(args.summary, "the summary")) if args.summary else None
            yield
        summary = emulator.summarize()
        text = json.dumps(summary.as_json()) if args.json else summary.as_text()
        if summary.warning and (args.json or file):  # the text has the warning in it
            write_diagnostic(f"warning: {summary.warning}")
        if file:
            print(text, file=file)
        else:
            show(text)


class OverloadAlarm:
    """Warns once, as soon as overload begins, so that nobody waits for the end of a spoilt run."""

    def __init__(self, emulator: Emulator) -> None:
        self._emulator = emulator
        self._warned = False

    def check(self) -> None:
        if not self._warned and self._emulator.summarize().warning:
            self._warned = True
            write_diagnostic(
                "warning: netsim is overloaded, and is adding loss or delay; the summary will say how much"
            )
