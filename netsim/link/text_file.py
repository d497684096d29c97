"""Reads the text files that describe a link: traces and schedules."""

import os

from netsim.files import open_without_waiting
from netsim.link.units import LinkError


def read_text(path: str, max_characters: int, advice: str) -> str:
    """`advice` says what to do about a file that is too long."""
    if "\0" in path:
        raise LinkError(f"cannot read {path!r}: a file name cannot contain a NUL")
    try:
        with open(
            os.path.expanduser(path), encoding="utf-8-sig", errors="replace", opener=open_without_waiting
        ) as file:
            text = file.read(max_characters + 1)
    except OSError as error:
        raise LinkError(f"cannot read {path!r}: {error.strerror}") from None
    if len(text) > max_characters:
        raise LinkError(f"{path!r} is over {max_characters // 10**6} MB; {advice}")
    return text
