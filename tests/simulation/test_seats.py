"""One of the server's bots gives up its seat to a person, in a game that does nothing about it."""

from dataclasses import replace

import pytest

from tests import virtual
from tests.virtual import PROBE, ProbeRules, join, network
from udpgame.games import Ended, Refusal, Result, RoomFull
from udpgame.games.registry import find_game
from udpgame.simulation import Simulation


class TwoSeats(ProbeRules):
    refusal = Refusal("both seats are taken", try_elsewhere=True)

    def admit(self, player):
        if len(self.log) == 2:
            raise self.refusal
        return super().admit(player)


class Forfeit(TwoSeats):
    def leave(self, player):
        outcomes = super().leave(player)
        for other in list(self.log):
            outcomes += [Ended(other, "finished", 9), Result(other, 9)]
            del self.log[other]
        return outcomes


def with_ada_and_a_bot(rules):
    simulation = Simulation(replace(PROBE, rules=rules), bots=3)
    assert simulation.join("Ada")[0] == 1
    simulation.run()
    assert set(simulation.rules.log) == {1, 2}
    return simulation


@pytest.mark.parametrize("refusal", [Refusal("no"), Refusal("no", try_elsewhere=True), RoomFull("no")])
def test_a_person_takes_the_seat_and_the_bot_returns_when_they_leave(refusal):
    simulation = with_ada_and_a_bot(type("Rules", (TwoSeats,), {"refusal": refusal}))
    bo, _ = simulation.join("Bo")
    assert simulation.run(ticks=3) == [Result(2, 0)]
    assert set(simulation.rules.log) == {1, bo}
    with pytest.raises(Refusal):
        simulation.join("Cy")
    simulation.leave(bo)
    simulation.run()
    assert set(simulation.rules.log) == {1, bo + 1}


def test_a_refusal_for_another_reason_removes_no_bot():
    simulation = with_ada_and_a_bot(TwoSeats)
    with pytest.raises(Refusal):
        simulation.join("unwelcome")
    assert set(simulation.rules.log) == {1, 2}


def test_a_round_of_crash_that_has_begun_keeps_its_bots():
    simulation = Simulation(find_game("crash"), bots=3)
    simulation.join("Ada")
    while not simulation.bots.players:
        simulation.run()
    bots = dict(simulation.bots.players)
    with pytest.raises(Refusal, match="has started"):
        simulation.join("Bo")
    assert simulation.bots.players == bots


def test_a_person_whom_the_bots_leaving_would_end_stays_and_keeps_the_result():
    simulation = with_ada_and_a_bot(Forfeit)
    bo, _ = simulation.join("Bo")
    assert simulation.run() == [Result(2, 0), Result(1, 9)]
    assert set(simulation.rules.log) == set(simulation.players) == {1, bo}


def test_they_are_ended_if_the_rules_will_not_have_them_back():
    class Once(Forfeit):
        def admit(self, player):
            if player.id in self.__dict__.setdefault("seen", set()):
                raise Refusal("only once")
            super().admit(player)
            self.seen.add(player.id)

    simulation = with_ada_and_a_bot(Once)
    bo, _ = simulation.join("Bo")
    assert simulation.score(1) == 0
    assert Ended(1, "finished", 9) in simulation.run({1: "note 1"})
    assert (set(simulation.players), simulation.waiting) == ({bo}, {})


@pytest.mark.parametrize("rules", [TwoSeats, Forfeit])
def test_on_a_server_the_second_person_joins_the_first_and_the_third_goes_elsewhere(monkeypatch, rules):
    monkeypatch.setitem(virtual.PROBES, "pong", replace(PROBE, name="pong", rules=rules))
    net, people = network(bots=3), []
    for name in ("Ada", "Bo", "Cy"):
        people.append(join(net, game="pong", name=name))
        net.run(1)
    assert [person.client.welcome.room for person in people] == ["pong-1", "pong-1", "pong-2"]
    assert [person.client.goodbye for person in people] == [None] * 3
