"""Standard output and standard error, either of which may be closed, full or a pipe with no reader."""

import io
import os
import sys
from contextlib import suppress

from netsim.files import WriteError


def prepare_streams() -> None:
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w", errors="backslashreplace")  # noqa: SIM115 (open until exit)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A file name may not be valid text.


def write_output(text: str, end: str = "\n") -> None:
    """Print at once. Raises BrokenPipeError if the reader has left, and WriteError for any other failure."""
    try:
        print(text, end=end, flush=True)
    except OSError as error:
        # The text is still in the buffer, and Python would fail again on flushing it at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            raise
        raise WriteError(f"cannot write standard output: {error.strerror}") from None


def write_diagnostic(text: str) -> None:
    """Print to standard error. A reader that has left is no reason to take the link down."""
    with suppress(OSError):
        print(text, file=sys.stderr, flush=True)
