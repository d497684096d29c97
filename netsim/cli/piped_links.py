"""Changes of link on a proxy's standard input, one a line, when there is no console to read them."""

import os
import select
import time

from netsim.cli.output import write_diagnostic
from netsim.link.description import describe_directions
from netsim.link.grammar import LinkError
from netsim.realtime.changes import parse_change_line
from netsim.realtime.emulator import Emulator

_LONGEST_LINE = 65_536


class PipedLinks:
    def __init__(self, emulator: Emulator, *, is_open: bool) -> None:
        self._emulator = emulator
        self._is_open = is_open
        self._unfinished = b""

    def follow(self, seconds: float) -> None:
        """Wait up to this long for input, and apply it. The proxy carries on after its input ends."""
        if not self._may_read():
            time.sleep(seconds)
        elif select.select([0], [], [], seconds)[0] and self._may_read():
            for line in self._read_lines():
                self._apply(line.decode(errors="replace"))

    def _may_read(self) -> bool:
        try:
            # A job in the background would be suspended for reading its terminal.
            return self._is_open and (not os.isatty(0) or os.tcgetpgrp(0) == os.getpgrp())
        except OSError:
            return False

    def _read_lines(self) -> list[bytes]:
        try:
            data = os.read(0, _LONGEST_LINE)
        except OSError:  # nohup, for one, leaves an input that cannot be read
            data = b""
        self._is_open = bool(data)
        *lines, self._unfinished = (self._unfinished + (data or b"\n")).replace(b"\r", b"\n").split(b"\n")
        if len(self._unfinished) > _LONGEST_LINE:
            self._is_open = False
            write_diagnostic(
                f"netsim proxy: input has a line of over {_LONGEST_LINE:,} bytes; ignoring the rest"
            )
        return lines

    def _apply(self, line: str) -> None:
        try:
            changes = parse_change_line(line)
        except LinkError as error:
            write_diagnostic(f"netsim proxy: link not changed: {error}")
            return
        if changes:
            self._emulator.change(changes)
            write_diagnostic(describe_directions(changes))
