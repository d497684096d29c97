"""`netsim exec`. Standard output is the program's; netsim prints to standard error."""

import argparse
import os
import shutil
import signal
import subprocess
from contextlib import suppress
from typing import Any

from netsim.cli.command import Subparsers, add_command
from netsim.cli.link_arguments import add_link_arguments, read_link_arguments
from netsim.cli.output import write_diagnostic
from netsim.cli.scripting import OverloadAlarm, add_script_arguments, running
from netsim.errors import CommandError
from netsim.exec.kernel import gain_capabilities
from netsim.exec.namespace import HOST_VARIABLE, Namespace, require_linux
from netsim.link.description import describe

_DRAIN_SECONDS = 10
_POLL_SECONDS = 0.25


def add_exec_command(subparsers: Subparsers) -> None:
    parser = add_command(
        subparsers,
        "exec",
        _run,
        "Run any program, TCP too, behind a link. Needs Linux.",
        f"netsim exec --link 3g -- sh -c 'curl http://${HOST_VARIABLE}:8000/'",
    )
    parser.add_argument("--pcap", metavar="FILE", help="record what the program sends and receives")
    parser.set_defaults(unknown_option_advice="if that is for the program, put -- before the program's name")
    add_link_arguments(parser)
    add_script_arguments(parser)
    parser.add_argument(
        "command",
        metavar="COMMAND",
        nargs="+",
        help=f"after --, the program and its arguments. It reaches only this host, at ${HOST_VARIABLE}; "
        "its exit status becomes netsim's",
    )


def _run(args: argparse.Namespace) -> int:
    link, seed = read_link_arguments(args)
    require_linux()
    gain_capabilities()
    # Starting the namespace replaces the last run's capture, so a missing program is refused first.
    if not shutil.which(args.command[0]):
        raise _cannot_run(args.command[0], "it is not found, or is not executable")
    namespace = Namespace(link, seed, pcap=args.pcap)
    # The summary starts on a new line, because the program may have left one unfinished.
    with running(namespace, args, lambda summary: write_diagnostic(f"\n{summary}")):
        if not args.json:
            write_diagnostic(f"{HOST_VARIABLE}={namespace.host_address}, seed {seed}\n{describe(link)}")
        status = _run_program(namespace, args.command)
        with suppress(KeyboardInterrupt):
            if not namespace.drain(_DRAIN_SECONDS):
                write_diagnostic(f"netsim exec: gave up on what was unsent after {_DRAIN_SECONDS} s")
        if status > 0 and not args.json and not _was_used(namespace):
            write_diagnostic(
                f"netsim exec: nothing was sent over the link; the host is ${HOST_VARIABLE}, not localhost"
            )
    return status if status >= 0 else 128 - status  # a shell's way to say "ended by that signal"


def _cannot_run(program: str, reason: str | None) -> CommandError:
    return CommandError(f"cannot run {program!r}: {reason}; for a shell's command line, type sh -c '...'")


def _was_used(namespace: Namespace) -> bool:
    return bool(namespace.up.sent or namespace.summarize().earlier_links)


def _run_program(namespace: Namespace, command: list[str]) -> int:
    """Signals are forwarded to the program, because the link must stay up while it closes its connections."""
    program: subprocess.Popen[Any] | None = None
    too_early: list[int] = []

    def forward(number: int, _: object) -> None:
        if program is None:
            too_early.append(number)
        elif number != signal.SIGINT or not _in_foreground():  # a terminal sends Ctrl-C to both of us
            program.send_signal(number)

    stops = signal.SIGINT, signal.SIGTERM, signal.SIGHUP
    handlers = {
        stop: signal.signal(stop, forward) for stop in stops if signal.getsignal(stop) != signal.SIG_IGN
    }
    try:
        program = namespace.popen(command)
        for number in too_early:
            program.send_signal(number)
        return _wait(program, namespace)
    except OSError as error:
        raise _cannot_run(command[0], error.strerror) from None
    finally:
        for stop, handler in handlers.items():
            signal.signal(stop, handler)


def _wait(program: "subprocess.Popen[Any]", namespace: Namespace) -> int:
    """If the link fails first, leaving the namespace stops the program and reports the failure."""
    alarm = OverloadAlarm(namespace)
    while namespace.running:
        with suppress(subprocess.TimeoutExpired):
            return program.wait(_POLL_SECONDS)
        alarm.check()
    return 1


def _in_foreground() -> bool:
    with suppress(OSError), open("/dev/tty") as terminal:
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False
