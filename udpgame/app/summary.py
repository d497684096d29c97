"""What the client prints when it exits."""

from dataclasses import dataclass

from udpgame.app.text import score_text, sentence
from udpgame.protocol.messages import Goodbye

GAME_FAILED = "the game failed"
"""How a server's goodbye begins if the room's game raised an exception."""


@dataclass(frozen=True)
class ExitSummary:
    lines: tuple[str, ...] = ()
    failure: str = ""
    """The cause and the cure, if it did not end well."""

    @classmethod
    def after(cls, goodbye: Goodbye, played: bool) -> "ExitSummary":
        score = (f"Final score: {score_text(goodbye.score)}",) if played else ()
        if goodbye.link_lost:
            seen = ", so the score is the last one seen" if played else ""
            return cls(score, f"the link was lost{seen}; check the network and the server")
        if goodbye.reason == "timeout":
            return cls(score, f"the server dropped this client ({goodbye.detail or 'timeout'}); join again")
        if goodbye.reason == "shutdown" and goodbye.detail.startswith(GAME_FAILED):
            return cls(score, goodbye.detail)
        why = goodbye.detail or ("the server shut down" if goodbye.reason == "shutdown" else "")
        return cls((sentence(why), *score) if why else score)
