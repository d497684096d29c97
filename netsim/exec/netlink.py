"""Requests to Linux over netlink (see `man 7 netlink`). Each acts on the namespace of the calling thread.

message:    length, type, flags, sequence number, port; a struct that depends on the type; attributes
attribute:  length, type, value, padding to a multiple of 4 bytes
"""

import os
import socket
import struct
from collections.abc import Iterator

# From <linux/netlink.h>, <linux/rtnetlink.h>, <linux/if_link.h>, <linux/if_addr.h> and <linux/veth.h>.
_NETLINK_ROUTE, _NETLINK_SOCK_DIAG = 0, 4
_NLMSG_ERROR, _NLMSG_DONE = 2, 3
_REQUEST, _ACK, _EXCLUSIVE, _CREATE, _DUMP = 0x1, 0x4, 0x200, 0x400, 0x300
_RTM_NEWLINK, _RTM_DELLINK, _RTM_NEWADDR = 16, 17, 20
_IFLA_ADDRESS, _IFLA_IFNAME, _IFLA_LINKINFO, _IFLA_NET_NS_FD = 1, 3, 18, 28
_IFLA_INFO_KIND, _IFLA_INFO_DATA, _VETH_INFO_PEER = 1, 2, 1
_IFA_ADDRESS, _IFA_LOCAL = 1, 2
_IFF_UP, _IFF_NOARP = 0x1, 0x80
# From <linux/sock_diag.h> and <linux/inet_diag.h>.
_SOCK_DIAG_BY_FAMILY = 20
_TCP_LISTEN, _ANY_STATE = 1 << 10, 0xFFFFFFFF

_HEADER = struct.Struct("IHHII")


def create_veth(name: str, mac: bytes, peer_name: str, peer_namespace: int) -> None:
    """Two devices joined like the ends of a cable. Raises FileExistsError if the name is taken."""
    peer = _link(peer_name) + _attribute(_IFLA_NET_NS_FD, struct.pack("I", peer_namespace))
    kind = _attribute(_IFLA_INFO_KIND, b"veth") + _attribute(
        _IFLA_INFO_DATA, _attribute(_VETH_INFO_PEER, peer)
    )
    device = _link(name, _IFF_NOARP) + _attribute(_IFLA_ADDRESS, mac) + _attribute(_IFLA_LINKINFO, kind)
    _request(_NETLINK_ROUTE, _RTM_NEWLINK, _ACK | _CREATE | _EXCLUSIVE, device)


def delete_device(name: str) -> None:
    _request(_NETLINK_ROUTE, _RTM_DELLINK, _ACK, _link(name))


def bring_up(name: str) -> None:
    _request(_NETLINK_ROUTE, _RTM_NEWLINK, _ACK, _link(name, _IFF_UP))


def set_address(name: str, address: str, peer: str) -> None:
    """Make it one end of a point-to-point line. The kernel adds the one route, to the peer."""
    body = struct.pack("BBBBI", socket.AF_INET, 32, 0, 0, socket.if_nametoindex(name))
    body += _attribute(_IFA_LOCAL, socket.inet_aton(address)) + _attribute(
        _IFA_ADDRESS, socket.inet_aton(peer)
    )
    _request(_NETLINK_ROUTE, _RTM_NEWADDR, _ACK | _CREATE, body)


def listening_addresses(family: socket.AddressFamily, protocol: int, port: int) -> set[str]:
    """The local addresses of the sockets that wait for TCP connections or UDP datagrams on this port."""
    states = _TCP_LISTEN if protocol == socket.IPPROTO_TCP else _ANY_STATE
    query = struct.pack("BBxxI2s46x", family, protocol, states, port.to_bytes(2))
    length = 4 if family == socket.AF_INET else 16
    replies = _request(_NETLINK_SOCK_DIAG, _SOCK_DIAG_BY_FAMILY, _DUMP, query)
    return {socket.inet_ntop(family, reply[8 : 8 + length]) for reply in replies}


def _link(name: str, flags: int = 0) -> bytes:
    return struct.pack("BxHiII", 0, 0, 0, flags, flags) + _attribute(_IFLA_IFNAME, name.encode() + b"\0")


def _attribute(kind: int, value: bytes) -> bytes:
    return struct.pack("HH", 4 + len(value), kind) + value + bytes(-len(value) % 4)


def _request(protocol: int, kind: int, flags: int, body: bytes) -> list[bytes]:
    with socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, protocol) as kernel:
        kernel.send(_HEADER.pack(_HEADER.size + len(body), kind, _REQUEST | flags, 0, 0) + body)
        return list(_replies(kernel))


def _replies(kernel: socket.socket) -> Iterator[bytes]:
    while True:
        data = kernel.recv(65_536)
        while data:
            length, kind, *_ = _HEADER.unpack_from(data)
            body, data = data[_HEADER.size : length], data[length + -length % 4 :]
            if kind in (_NLMSG_ERROR, _NLMSG_DONE):  # an acknowledgement is an error of 0
                if error := -struct.unpack_from("i", body)[0]:
                    raise OSError(error, os.strerror(error))
                return
            yield body
