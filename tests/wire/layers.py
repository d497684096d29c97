"""The protocol as scapy layers, written from docs/protocol.md and docs/games/grid.md.

Nothing here may import udpgame: these layers are the check that those two pages are enough, and true.
Every datagram ends in an 8-byte tag. `sign` adds it, and `parse` checks it and takes it off.
"""

import hashlib
import json

from scapy.fields import (
    BitEnumField,
    BitField,
    ByteEnumField,
    ByteField,
    FieldLenField,
    FieldListField,
    IEEEDoubleField,
    IntField,
    LongField,
    PacketListField,
    ShortField,
    StrField,
    StrFixedLenField,
    StrLenField,
)
from scapy.packet import Packet, Raw, bind_layers

TAG = 8
LARGEST = 1200
FIRST_SIGNED = 16
GRID_ACTIONS = ["up", "down", "left", "right", "fire"]
FACINGS = GRID_ACTIONS[:4]


def tag(key, data):
    """With an empty key, this is the page's `check`."""
    return hashlib.blake2s(data, key=key, digest_size=TAG).digest()


def derive_keys(secret, nonce, salt):
    """The client's key, and the server's."""
    root = hashlib.blake2s(secret).digest()
    return [hashlib.blake2s(nonce + salt + side, key=root).digest() for side in (b"client", b"server")]


def sign(key, packet):
    return bytes(packet) + tag(key, bytes(packet))


def parse(data, key):
    """Read a datagram whose sender has `key`. scapy is lenient, so the page's rules are asserted here."""
    assert len(data) <= LARGEST
    signed = data[0] >= FIRST_SIGNED
    assert data[-TAG:] == tag(key if signed else b"", data[:-TAG])
    assert not signed or len(data) >= 18 + 4 + TAG
    return exactly(Signed if signed else Handshake, data[:-TAG])


def exactly(layer, data):
    """Dissect `data`, and insist that the layers account for every byte of it, and for no more."""
    packet = layer(data)
    assert Raw not in packet, packet.show(dump=True)
    packet.clear_cache()
    assert bytes(packet) == data, packet.show(dump=True)
    return packet


class Item(Packet):
    """One of a list: what follows it is the next, and not its payload."""

    def extract_padding(self, rest):
        return b"", rest


class Json(Packet):
    fields_desc = (StrField("text", b"{}"),)

    @classmethod
    def of(cls, **keys):
        return cls(text=json.dumps(keys, ensure_ascii=False).encode())

    @property
    def json(self):
        return json.loads(self.text.decode())


def octets(name, length):
    return StrFixedLenField(name, bytes(length), length)


class Handshake(Packet):
    fields_desc = (ByteField("kind", 0),)


class Hello(Packet):
    fields_desc = (
        StrFixedLenField("magic", b"UDPG", 4),
        ShortField("version", 1),
        octets("nonce", 16),
        octets("zeros", 33),
    )


class Challenge(Packet):
    fields_desc = (octets("nonce", 16), octets("salt", 12), octets("cookie", 16))


class Mismatch(Packet):
    fields_desc = (octets("nonce", 16), ShortField("oldest", 0), ShortField("newest", 0))


class Join(Json):
    fields_desc = (
        ShortField("version", 1),
        octets("nonce", 16),
        octets("cookie", 16),
        StrField("text", b"{}", remain=TAG),
        octets("proof", TAG),
    )


class Refused(Json):
    fields_desc = (octets("nonce", 16), StrField("text", b"{}"))


class Signed(Packet):
    fields_desc = (
        ByteField("kind", 0),
        IntField("connection", 0),
        LongField("counter", 1),
        ShortField("stamp", 0),
        ShortField("transit", 0),
        ByteField("loss", 255),
    )


class Welcome(Json):
    pass


class Action(Item):
    """Only the game knows how many arguments an action has. Grid's have none."""

    fields_desc = (
        ByteEnumField("action", 0, dict(enumerate(GRID_ACTIONS))),
        FieldListField("arguments", [], IEEEDoubleField("", 0), count_from=lambda _: 0),
    )


class Command(Packet):
    fields_desc = (IntField("number", 1), PacketListField("actions", [], Action))


class Receipt(Packet):
    fields_desc = (IntField("number", 0),)


class Snapshot(Packet):
    fields_desc = (
        IntField("ack", 0),
        IntField("tick", 0),
        ShortField("static_version", 0),
        ByteField("part", 0),
        ByteField("parts", 1),
        StrField("piece", b""),
    )


class Heartbeat(Packet):
    fields_desc = (IntField("number", 0),)

    def guess_payload_class(self, payload):
        return Skipping if len(payload) == 1 else Acknowledgement


class Skipping(Packet):
    fields_desc = (ByteField("skipping", 1),)


class Acknowledgement(Packet):
    fields_desc = (IntField("highest", 0), ShortField("interval", 500))


class Leave(Packet):
    fields_desc = (octets("zeros", 4),)


class Goodbye(Json):
    pass


class GoodbyeAck(Packet):
    fields_desc = (octets("zeros", 4),)


class AskNames(Packet):
    fields_desc = (FieldListField("ids", [], IntField("", 0), max_count=LARGEST),)


class NumberedText(Item):
    """A player's name, or a tell."""

    fields_desc = (
        IntField("number", 0),
        FieldLenField("length", None, length_of="text", fmt="B"),
        StrLenField("text", b"", length_from=lambda item: item.length),
    )


class Names(Packet):
    fields_desc = (PacketListField("names", [], NumberedText),)


class AskStatic(Packet):
    fields_desc = (ShortField("version", 0), ShortField("part", 0))


class Static(Packet):
    fields_desc = (
        ShortField("version", 0),
        ShortField("part", 0),
        ShortField("parts", 1),
        StrField("piece", b""),
    )


class Query(Json):
    pass


class Answer(Json):
    pass


class PathChallenge(Packet):
    fields_desc = (octets("token", 4),)


class Tells(Packet):
    fields_desc = (
        FieldLenField("tell_count", None, count_of="tells", fmt="B"),
        PacketListField("tells", [], NumberedText, count_from=lambda body: body.tell_count),
    )


class Messages(Packet):
    fields_desc = (IntField("acknowledged", 0),)


class PathResponse(Packet):
    fields_desc = (octets("token", 4),)


KINDS = {
    **dict(enumerate([Hello, Challenge, Mismatch, Join, Refused], start=1)),
    **dict(enumerate([Welcome, Command, Receipt, Snapshot, Heartbeat, Leave, Goodbye, GoodbyeAck], start=16)),
    **dict(enumerate([AskNames, Names, AskStatic, Static, Query, Answer], start=24)),
    **dict(enumerate([PathChallenge, PathResponse, Tells, Messages], start=30)),
}
for number, body in KINDS.items():
    bind_layers(Signed if number >= FIRST_SIGNED else Handshake, body, kind=number)


class Content(Packet):
    """The pieces of one tick, put together."""

    fields_desc = (
        FieldLenField("tell_count", None, count_of="tells", fmt="B"),
        PacketListField("tells", [], NumberedText, count_from=lambda content: content.tell_count),
        FieldLenField("private_length", None, length_of="private"),
        StrLenField("private", b"", length_from=lambda content: content.private_length),
        StrField("shared", b""),
    )


PLACE = (BitEnumField("facing", 0, 2, dict(enumerate(FACINGS))), BitField("x", 0, 14), ShortField("y", 0))


class GridPlayer(Item):
    fields_desc = (IntField("id", 0), *PLACE, ShortField("score", 0))


class GridShot(Item):
    fields_desc = (
        IntField("shooter", 0),
        *PLACE,
        ByteField("age", 0),
        FieldLenField("victim_count", None, count_of="victims", fmt="B"),
        FieldListField("victims", [], IntField("", 0), count_from=lambda shot: shot.victim_count),
    )


class Grid(Packet):
    fields_desc = (
        ShortField("size", 0),
        FieldLenField("player_count", None, count_of="players"),
        PacketListField("players", [], GridPlayer, count_from=lambda grid: grid.player_count, max_count=1024),
        PacketListField("shots", [], GridShot),
    )
