"""The secret by which a server knows a player again, and keeps their standing in a room."""

import secrets
import unicodedata
from hashlib import blake2s

_PROCESS_KEY = secrets.token_bytes(16)


def without_secret(name: str) -> str:
    """The part of `name#secret` that others see."""
    return name.partition("#")[0]


def derive_identity(name: str, key: bytes) -> str:
    """From the secret in `name#secret`, which works on any machine; or else from the key.

    With neither, the identity lasts as long as this process.
    """
    shown, _, secret = unicodedata.normalize("NFC", name.strip()).encode(errors="replace").partition(b"#")
    text = shown.strip() + b"#" + (secret or key or _PROCESS_KEY)
    return blake2s(text, digest_size=16, person=b"identity").hexdigest()
