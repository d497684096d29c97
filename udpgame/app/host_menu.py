"""The form with which a host runs their room."""

from udpgame.app.content import Form
from udpgame.app.forms import Chooser, FormPage, TextInput
from udpgame.app.interface import Display
from udpgame.games import Span
from udpgame.protocol.handshake import MAX_BOTS
from udpgame.protocol.labels import BOT_MARK
from udpgame.protocol.room_state import MAX_WINS, HostAction, HostRequest, RoomState, password_digest

HOST_KEY = "backspace"
"""No game gets it, and every terminal can send it. Most cannot send a lone Esc without a delay."""
MATCHES = ["no match", *(f"first to {wins}" for wins in range(1, MAX_WINS + 1))]
WHEN_READY, AT_ONCE = "when players are ready", "now"
KEEP, RESET = "keep", "reset"
NOBODY = "nobody"
"""The other choices are in quotes, since a player may have this name."""
DEFAULT, UNCHANGED = "default", "(unchanged)"


async def ask_host(display: Display, room: str, state: RoomState) -> list[HostRequest]:
    """A request for each thing that the host has changed."""
    others = [
        f'"{row.label}"' for row in state.standings if row.label != state.host and row.label[:1] != BOT_MARK
    ]
    counts = [str(count) for count in range(MAX_BOTS + 1)]
    bots = str(state.bots) if state.exact_bots else DEFAULT
    inputs: dict[str, TextInput | Chooser] = {
        "match": Chooser("Match", MATCHES, MATCHES[min(max(state.wins_needed, 0), MAX_WINS)]),
        "start": Chooser("Start", [WHEN_READY, AT_ONCE], WHEN_READY),
        "bots": Chooser("Bots", counts if state.exact_bots else [DEFAULT, *counts], bots),
        "password": TextInput("Password", UNCHANGED if state.has_password else ""),
        "standings": Chooser("Standings", [KEEP, RESET], KEEP),
        "remove": Chooser("Remove", [NOBODY, *others], NOBODY),
    }
    if not state.has_rounds:
        del inputs["match"], inputs["start"]

    before = {name: each.text for name, each in inputs.items()}

    def read(*texts: str) -> list[HostRequest]:
        chosen = dict(zip(inputs, texts, strict=True))
        return _requests(chosen, {name for name in chosen if chosen[name] != before[name]})

    prompt = Span("The game goes on while you choose.")
    hints = [("enter", "apply, and go back"), ("arrows", "choose")]
    return (
        await FormPage(display, Form(f"Host of {room}", (prompt,), hints), [*inputs.values()], read).run()
        or []
    )


def _requests(chosen: dict[str, str], changed: set[str]) -> list[HostRequest]:
    wins = MATCHES.index(chosen.get("match", MATCHES[0]))
    if "start" in changed and not wins:
        raise ValueError("choose a match before you start a round")
    configure = HostRequest(
        HostAction.CONFIGURE,
        wins if "match" in changed else -1,
        int(chosen["bots"]) if "bots" in changed else -1,
        "password" in changed,
        password_digest(chosen["password"]),
    )
    # In this order, so that a new password keeps out whoever is removed.
    wanted = {
        configure: changed & {"match", "bots", "password"},
        HostRequest(HostAction.REMOVE, label=chosen["remove"][1:-1]): "remove" in changed,
        HostRequest(HostAction.RESET): "standings" in changed,
        HostRequest(HostAction.START): "start" in changed,
    }
    return [request for request, is_wanted in wanted.items() if is_wanted]
