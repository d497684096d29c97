"""What stays in the terminal after a game. It imports no urwid, so every display can use it."""

from dataclasses import dataclass

from udpgame import Goodbye
from udpgame.displays.text import score_text, sentence


@dataclass(frozen=True)
class Parting:
    lines: tuple[str, ...] = ()
    failure: str = ""
    """The cause and the cure, if it did not end well."""

    @classmethod
    def after(cls, goodbye: Goodbye | None, played: bool) -> "Parting":
        if goodbye is None:
            return cls()
        score = (f"Final score: {score_text(goodbye.score)}",) if played else ()
        if goodbye.link_lost:
            seen = ", so the score is the last one seen" if played else ""
            return cls(score, f"the link was lost{seen}; check the network and the server")
        if goodbye.reason == "timeout":
            return cls(score, f"the server dropped this client ({goodbye.detail or 'timeout'}); join again")
        why = goodbye.detail or ("the server shut down" if goodbye.reason == "shutdown" else "")
        return cls((sentence(why), *score) if why else score)
