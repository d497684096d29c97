"""What fuzzing, and reading the parsers beside it, has found."""

import math
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from netsim.link.grammar import LinkError, parse_link
from tests.fuzz.traffic import recording
from udpgame.client import requests
from udpgame.games.actions import MAX_RESTATED, ActionSet
from udpgame.games.crash import codec as crash
from udpgame.games.registry import find_game
from udpgame.games.shooter.levels import load_levels
from udpgame.protocol.messages import Goodbye, Welcome
from udpgame.protocol.wire import Rejected, encode_json


@pytest.mark.parametrize("score", ["NaN", "Infinity", "-Infinity", "1e999", "9" * 400], ids=lambda s: s[:9])
def test_a_number_that_no_double_can_hold_is_malformed(score):
    with pytest.raises(Rejected):
        Goodbye.decode_untrusted(f'{{"reason":"left","score":{score}}}'.encode())


@pytest.mark.parametrize("fault", [{"id": -1}, {"id": 2**32}, {"period": 5e-324}])
def test_a_welcome_with_an_impossible_number_is_malformed(fault):
    sound = {"id": 1, "period": 0.2, "timeout": 10}
    assert Welcome.decode_untrusted(encode_json(sound))
    with pytest.raises(Rejected):
        Welcome.decode_untrusted(encode_json(sound | fault))


def test_a_list_that_never_ends_is_cut(monkeypatch):
    monkeypatch.setattr(requests, "MOST_ROWS", 50)
    queries = requests.Queries()
    id = queries.add("rooms", "")
    pages = (encode_json({"id": id, "after": n, "rows": [{}], "next": n + 1}) for n in range(100))
    for page in pages:
        queries.receive_untrusted(page)
    assert [len(answer.rows) for answer in queries.answers] == [50]


def test_a_healthy_car_without_speed_is_malformed():
    """The bot divides by its speed."""
    game = find_game("crash")
    snapshot = next(s for s in recording("crash").played if game.codec.decode(s).cars)
    shared = bytearray(snapshot.shared)
    shared[crash.HEADER.size + struct.calcsize(">IB?BBB")] = 0
    with pytest.raises(ValueError, match="wreck"):
        game.decode_untrusted(snapshot._replace(shared=bytes(shared)))


def test_a_trace_with_a_nul_in_its_name_is_a_link_error():
    with pytest.raises(LinkError, match="cannot read"):
        parse_link("trace a\0b")


@pytest.mark.parametrize("content", ["=", "version = 2", "version = 1"])
def test_the_name_of_a_level_file_cannot_steer_the_terminal(tmp_path, content):
    (tmp_path / "\x1b[2J.toml").write_text(content)
    with pytest.raises(ValueError, match=r"\\x1b\[2J") as refusal:
        load_levels(tmp_path)
    assert str(refusal.value).isprintable()


@given(st.floats(), st.floats(), st.sampled_from([1, 2, MAX_RESTATED, MAX_RESTATED + 1]), st.integers(0, 2))
def test_a_command_is_whole_finite_and_within_its_limit(x, y, times, cut):
    payload = struct.pack(">Bdd", 1, x, y) * times
    payload = payload[: len(payload) - cut]
    sound = math.isfinite(x) and math.isfinite(y) and times <= MAX_RESTATED and not cut
    action_set = ActionSet(["fire", "goto X Y"])
    assert action_set.is_command(payload) == sound
    assert len(action_set.decode_untrusted(payload)) == times * sound
