"""The form with which a host runs their room."""

from udpgame.app.forms import Chooser, FormPage, TextInput
from udpgame.app.interface import Display, Form
from udpgame.games import Span
from udpgame.protocol.handshake import MAX_BOTS
from udpgame.protocol.labels import BOT_MARK
from udpgame.protocol.room_state import MAX_WINS, HostAction, HostRequest, RoomState, password_digest

MATCHES = ["no match", *(f"first to {wins}" for wins in range(1, MAX_WINS + 1))]
WHEN_READY, AT_ONCE = "when players are ready", "now"
KEEP, RESET = "keep", "reset"
NOBODY = "nobody"
"""The other choices are in quotes, since a player may have this name."""
UNCHANGED = "(unchanged)"


async def ask_host(display: Display, room: str, state: RoomState) -> list[HostRequest]:
    """What the host has chosen, which is nothing if they went back."""
    others = [
        f'"{row.label}"' for row in state.standings if row.label != state.host and row.label[:1] != BOT_MARK
    ]
    inputs: dict[str, TextInput | Chooser] = {
        "match": Chooser("Match", MATCHES, MATCHES[min(max(state.wins_needed, 0), MAX_WINS)]),
        "start": Chooser("Start", [WHEN_READY, AT_ONCE], WHEN_READY),
        "bots": Chooser("Bots", [str(count) for count in range(MAX_BOTS + 1)], str(state.bots)),
        "password": TextInput("Password", UNCHANGED if state.has_password else ""),
        "standings": Chooser("Standings", [KEEP, RESET], KEEP),
        "remove": Chooser("Remove", [NOBODY, *others], NOBODY),
    }
    if not state.has_rounds:
        del inputs["match"], inputs["start"]

    def read(*texts: str) -> list[HostRequest]:
        return _requests(dict(zip(inputs, texts, strict=True)))

    prompt = Span("The game goes on while you choose.")
    hints = [("enter", "apply"), ("esc", "back"), ("arrows", "choose")]
    return (
        await FormPage(display, Form(f"Host of {room}", (prompt,), hints), [*inputs.values()], read).run()
        or []
    )


def _requests(chosen: dict[str, str]) -> list[HostRequest]:
    wins, starts = MATCHES.index(chosen.get("match", MATCHES[0])), chosen.get("start") == AT_ONCE
    if starts and not wins:
        raise ValueError("choose a match before you start a round")
    password = chosen["password"]
    requests = [
        HostRequest(
            HostAction.CONFIGURE, wins, int(chosen["bots"]), password != UNCHANGED, password_digest(password)
        )
    ]
    if chosen["remove"] != NOBODY:  # After the password is set, so that it keeps them out.
        requests.append(HostRequest(HostAction.REMOVE, label=chosen["remove"][1:-1]))
    if chosen["standings"] == RESET:
        requests.append(HostRequest(HostAction.RESET))
    return [*requests, HostRequest(HostAction.START)] if starts else requests
