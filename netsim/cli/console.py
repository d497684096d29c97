"""A running proxy on a terminal: live counters, under a prompt that takes a new link.

The terminal stays in its ordinary line mode, so it does the editing and there is no mode to restore.
"""

import os
import select
import shutil
import signal
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager

from netsim.cli.output import write_output
from netsim.link.grammar import LinkError
from netsim.realtime.changes import parse_change_line
from netsim.realtime.emulator import Emulator

_HINT = 'Type a new link: "loss 30%", "up delay 200ms", "3g", "clean". Ctrl-C stops.'
_PROMPT_ROWS = 4  # the title, the hint, the prompt, and a row for long input to wrap onto
_REDRAW_SECONDS = 0.25

_ENTER_SCREEN, _LEAVE_SCREEN = "\x1b[?1049h", "\x1b[?1049l"
_SAVE_CURSOR, _RESTORE_CURSOR = "\x1b7", "\x1b8"
_HOME, _ERASE_LINE, _ERASE_BELOW = "\x1b[H", "\x1b[K", "\x1b[J"


class _Suspended(Exception):
    """Ctrl-Z: the shell must get its screen back before we stop."""


def owns_terminal() -> bool:
    """False for a pipe, and for a job in the background, which must leave the screen to the shell."""
    try:
        return os.tcgetpgrp(0) == os.tcgetpgrp(1) == os.getpgrp()
    except OSError:
        return False


def run_console(proxy: Emulator, title: str) -> None:
    """Returns if the proxy fails, or after a suspension. Every way to quit raises KeyboardInterrupt."""
    try:
        with _alternate_screen():
            error_text = ""
            while _await_line(proxy, title, error_text):
                typed = os.read(0, 4096).decode(errors="replace")
                if not typed or typed.strip().lower() in ("q", "quit", "exit"):
                    raise KeyboardInterrupt
                error_text = _apply_line(proxy, typed)
    except _Suspended:
        signal.raise_signal(signal.SIGTSTP)


@contextmanager
def _alternate_screen() -> Iterator[None]:
    def suspend(*_: object) -> None:
        raise _Suspended

    handler = signal.signal(signal.SIGTSTP, suspend)
    try:
        write_output(_ENTER_SCREEN, end="")
        yield
    finally:
        signal.signal(signal.SIGTSTP, handler)
        write_output(_LEAVE_SCREEN, end="")


def _await_line(proxy: Emulator, title: str, error_text: str) -> bool:
    drawn_for = None
    while proxy.running and owns_terminal():
        if (size := shutil.get_terminal_size()) != drawn_for:
            drawn_for = size
            write_output(
                f"{_HOME}{_ERASE_BELOW}{title[: size.columns]}\n{_HINT[: size.columns]}\nlink> ", end=""
            )
        text = f"{error_text}\n\n" * bool(error_text) + proxy.summarize().as_text(earlier_links=False)
        rows = [row for line in text.split("\n") for row in _wrap(line, size.columns - 1)]
        body = f"{_ERASE_LINE}\n".join(rows[: max(0, size.lines - _PROMPT_ROWS)])
        write_output(f"{_SAVE_CURSOR}\x1b[{_PROMPT_ROWS + 1}H{body}{_ERASE_BELOW}{_RESTORE_CURSOR}", end="")
        if select.select([0], [], [], _REDRAW_SECONDS)[0] and owns_terminal():
            return True
    return False


def _apply_line(proxy: Emulator, typed: str) -> str:
    """Returns what was wrong with the line, if anything."""
    try:
        for line in typed.splitlines():
            proxy.change(parse_change_line(line))
    except LinkError as error:
        return f"Not changed: {error}"
    return ""


def _wrap(line: str, width: int) -> list[str]:
    return textwrap.wrap(line, max(width, 10), subsequent_indent="    ") or [""]
