"""What a WELCOME adds for a client that sent a `resume_token`.

    "resume": {}                                          the server knows about resuming
    "resume": {"reason": ..., "score": ..., "detail": ...}    and this is how the last connection ended

The request's side is in handshake.py.
"""

from typing import Any, NamedTuple

from udpgame.protocol.channel import MAX_BODY
from udpgame.protocol.messages import Goodbye
from udpgame.protocol.wire import decode_untrusted_json, encode_json, field

STILL_CONNECTED = "connected"
"""The code of the refusal that means: your old connection is still here, so keep using it."""
BANNED, WRONG_SECRET = "banned", "secret"
"""The codes of the refusals that mean: stop trying."""


class Resume(NamedTuple):
    previous: Goodbye | None = None

    def add_to(self, welcome: bytes) -> bytes:
        """The welcome with as much of this as fits. A game's own facts may have filled it."""
        message, said = decode_untrusted_json(welcome), self.previous
        brief = {"reason": said.reason, "score": said.score} if said else {}
        for resume in ({**brief, "detail": said.detail} if said else {}, brief, {}):
            if len(longer := encode_json({**message, "resume": resume})) <= MAX_BODY:
                return longer
        return welcome

    @classmethod
    def decode_untrusted(cls, welcome: bytes) -> "Resume | None":
        message = decode_untrusted_json(welcome)
        if "resume" not in message:
            return None
        said: dict[str, Any] = field(message, "resume", {})
        return cls(Goodbye.decode_untrusted(encode_json(said))[0] if said else None)
