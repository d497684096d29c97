"""`--secret-file`: the same secret must come out of the file however a friend's editor saved it."""

import codecs
import os
import unicodedata
from pathlib import Path

MAX_SIZE = 4096
SHORT_CHARACTERS = 16
"""Under this, even random hex digits hold less than 64 bits."""


def short_secret_warning(secret: bytes) -> str:
    """Empty if there is no secret, or if it is long enough."""
    if not 0 < len(secret.decode(errors="replace")) < SHORT_CHARACTERS:
        return ""
    return (
        f"the secret has under {SHORT_CHARACTERS} characters, so anyone who records a join can guess it; "
        "make a longer one with: openssl rand -hex 16"
    )


def read_secret(path: str | Path) -> bytes:
    """The file's lines, without blank ones or surrounding space. ValueError says what is wrong with it."""
    try:
        # Without O_NONBLOCK, opening a FIFO waits until it has a writer.
        with open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK)) as file:
            os.set_blocking(file.fileno(), True)
            content = file.read(MAX_SIZE + 1)
    except OSError as error:
        raise ValueError(f"cannot read the secret file {path}: {error.strerror}") from None
    if len(content) > MAX_SIZE:
        raise ValueError(f"the secret file {path} is over the limit of {MAX_SIZE} bytes")
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise ValueError(f"the secret file {path} is UTF-16; save it as UTF-8")
    # Pasted through a chat or typed on a Mac, the same words can come with other spaces and accents.
    text = unicodedata.normalize("NFKC", content.decode("utf-8-sig", "surrogateescape"))
    lines = (line.strip() for line in text.encode(errors="surrogateescape").splitlines())
    if not (secret := b"\n".join(filter(None, lines))):
        raise ValueError(f"the secret file {path} is empty; put a long random line in it")
    return secret
