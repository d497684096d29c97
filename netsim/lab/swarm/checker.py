"""Checks the protocol's promises for one client, against what really crossed its link.

The checker keeps its own record of what arrived, and trusts neither the server nor the client. Where loss
may prevent delivery, it checks that the sender kept trying, so no link can make a check fail by chance.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

from netsim.lab.network import ClientNode, Network
from netsim.lab.swarm.recorder import RecordedView, Recorder
from udpgame.games import Action, Input, Moment
from udpgame.protocol.channel import WINDOW, body_of, counter_of
from udpgame.protocol.delivery import heartbeat_seconds
from udpgame.protocol.messages import Goodbye, decode_untrusted_command
from udpgame.protocol.wire import Kind, kind_of
from udpgame.server.core import SHUTDOWN_SECONDS

SLACK_SECONDS = 0.35
"""The server looks at its timers ten times a second, and does not allow for a pause of under 0.2 s."""

_COMMAND, _GOODBYE, _GOODBYE_ACK = int(Kind.COMMAND), int(Kind.GOODBYE), int(Kind.GOODBYE_ACK)


class _Arrivals:
    """Authenticated datagrams that reached one end, except duplicates and those too old to accept."""

    def __init__(self) -> None:
        self._counters: set[int] = set()
        self._highest = 0

    def is_fresh(self, datagram: bytes) -> bool:
        counter = counter_of(datagram)
        if counter in self._counters or counter <= self._highest - WINDOW:
            return False
        self._counters.add(counter)
        self._highest = max(self._highest, counter)
        return True


class Checker:
    """It begins when the server first welcomes the client. `fail(promise, evidence)` reports a violation."""

    def __init__(
        self,
        network: Network,
        node: ClientNode,
        recorder: Recorder,
        player: int,
        input: Input,
        fail: Callable[[str, str], None],
    ) -> None:
        self._network = network
        self._node = node
        self._timeout = network.server.settings.timeout
        self._recorder = recorder
        self._player = player
        self._restated = input is Input.EVERY
        self._fail = fail
        self._at_server, self._at_client = _Arrivals(), _Arrivals()

        self.actions: list[Action] = []
        self._highest_command = self._last_run = 0
        self._acks: dict[int, int] = {}
        self._shown: Moment[RecordedView] | None = None
        self._told = 0
        self._client_heard_at = network.now
        self.client_busy_at = math.inf
        """When the client last sent something, or woke from being suspended."""
        self._goodbye_came = self._goodbye_acknowledged = False
        self.goodbye: Goodbye | None = None
        """As the server first sent it."""
        self._final_tick = 0
        # These three are on the clock of the server's uptime.
        self._server_heard_at = self._server_sent_at = self._ended_at = network.server_uptime
        if player:
            recorder.listeners[player] = self._ran

    def server_sent(self, datagram: bytes) -> None:
        uptime = self._network.server_uptime
        if (quiet := uptime - self._server_sent_at) > heartbeat_seconds(self._timeout) + SLACK_SECONDS:
            self._fail("liveness", f"the server sent it nothing for {quiet:.2f} s")
        self._server_sent_at = uptime
        if self.goodbye:
            return
        silence = uptime - self._server_heard_at
        if silence > self._timeout + SLACK_SECONDS:
            self._fail("liveness", f"not evicted after {silence:.2f} s of silence")
        if kind_of(datagram) == _GOODBYE:
            self.goodbye, self._final_tick = Goodbye.decode_untrusted(body_of(datagram))
            self._ended_at = uptime
            if self.goodbye.reason == "timeout" and silence < self._timeout - SLACK_SECONDS:
                self._fail("liveness", f"evicted after only {silence:.2f} s of silence")

    def client_sent(self) -> None:
        quiet = self._network.now - self.client_busy_at
        if quiet > heartbeat_seconds(self._timeout) + SLACK_SECONDS and not self.goodbye:
            self._fail("liveness", f"it sent the server nothing for {quiet:.2f} s")
        self.client_busy_at = self._network.now

    def reached_server(self, datagram: bytes) -> None:
        if self._network.server_paused or not self._at_server.is_fresh(datagram):
            return
        self._server_heard_at = self._network.server_uptime
        if kind_of(datagram) == _COMMAND:
            self._highest_command = max(self._highest_command, decode_untrusted_command(body_of(datagram))[0])
        elif kind_of(datagram) == _GOODBYE_ACK:
            self._goodbye_acknowledged = True

    def reached_client(self, datagram: bytes) -> None:
        client = self._node.client
        if self._at_client.is_fresh(datagram) and client.welcomed and not client.goodbye:
            self._client_heard_at = self._network.now
            self._goodbye_came |= kind_of(datagram) == _GOODBYE

    def _ran(self, tick: int, actions: Sequence[Action]) -> None:
        new = self.actions[self._last_run : self._highest_command]
        if list(actions) != (due := new if self._restated else new[-1:]):
            ran, should = (", ".join(map(str, some)) or "nothing" for some in (actions, due))
            self._fail("at most once, in order", f"tick {tick} ran {ran}, and should have run {should}")
        self._acks[tick] = self._last_run = self._highest_command

    def on_view(self, moment: Moment[Any]) -> None:
        recorder, tick, snapshot = self._recorder, moment.tick, moment.view.snapshot
        if self._shown and tick <= self._shown.tick:
            self._fail("consistent snapshots", f"it showed tick {tick} after tick {self._shown.tick}")
        self._shown = moment
        static = recorder.static.get((recorder.static_versions.get(tick, 0), not self._player), b"")
        expected = recorder.shared.get(tick), recorder.private.get((tick, self._player)), static
        if (snapshot.shared, snapshot.private, snapshot.static) != expected:
            self._fail("consistent snapshots", f"it showed a tick {tick} that the server never produced")
        if moment.ack != (ran := self._acks.get(tick, 0)):
            self._fail("a keystroke survives", f"tick {tick} acknowledged command {moment.ack}, not {ran}")
        for player, name in moment.names.items():
            if name != recorder.names.get(player):
                self._fail("rarely changing data", f"it showed player {player} under the wrong name {name!r}")

    def on_tell(self, text: str) -> None:
        if [text] != (due := self._recorder.tells[self._player][self._told : self._told + 1]):
            self._fail("brief events survive", f"it was told {text!r} when the next tell was {due}")
        self._told += 1

    def client_ended(self, goodbye: Goodbye) -> None:
        if goodbye.link_lost:
            if self._goodbye_came:
                self._fail("the score arrives", "a goodbye came, yet it says that the link was lost")
            if (silence := self._network.now - self._client_heard_at) < self._timeout:
                self._fail("liveness", f"it gave up on the server after only {silence:.2f} s of silence")
        elif goodbye != self.goodbye:
            self._fail("the score arrives", f"it ended with {goodbye}, but was sent {self.goodbye}")
        elif goodbye.reason in ("killed", "finished") and self._shown:
            unseen = self._recorder.tells[self._player][self._told :]
            if unseen and self._shown.tick == self._final_tick:
                self._fail("brief events survive", f"it was never told {unseen[0]!r}")

    def catch_up_check(self) -> Callable[[], tuple[str, str] | None]:
        """Returns a function that says what the client still lacks of the server's output up to now."""
        tick, tells = self._recorder.tick + 1, len(self._recorder.tells[self._player])
        names = set(self._recorder.present)

        def lacking() -> tuple[str, str] | None:
            if not self._shown or self._shown.tick < tick:
                return "consistent snapshots", f"it never showed tick {tick} or any later"
            if self._told < tells:
                return "brief events survive", f"it was told {self._told} tells of {tells}"
            game = self._node.client.game
            in_view = game.codec.scores(self._shown.view, self._player) if game else ()
            if unknown := names.intersection(in_view).difference(self._shown.names):
                return "rarely changing data", f"it never learned the name of player {min(unknown)}"
            return None

        return lacking

    def close(self, shut_down_at: float = math.inf) -> None:
        """Call this at the end of the scenario. `shut_down_at` is an uptime."""
        if not self.goodbye:
            self._fail("the score arrives", "the server never said goodbye")
        elif not self._goodbye_acknowledged:
            promised = min(self._timeout, shut_down_at + SHUTDOWN_SECONDS - self._ended_at)
            tried = self._server_sent_at - self._ended_at
            if tried < promised - heartbeat_seconds(self._timeout) - SLACK_SECONDS:
                evidence = (
                    f"its goodbye, never acknowledged, was repeated for {tried:.2f} s of {promised:.2f}"
                )
                self._fail("the score arrives", evidence)
