"""Linux's namespaces: making them, and what stands in the way."""

import ctypes
import errno
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Self, TypeVar

# From <linux/sched.h> and <linux/capability.h>.
_CLONE_NEWUSER, _CLONE_NEWNET = 0x10000000, 0x40000000
_CAP_NET_ADMIN, _CAP_NET_RAW, _CAP_SYS_ADMIN = 12, 13, 21
_TCP_CLOSING_STATES = ("04", "09", "0B")  # FIN_WAIT1, LAST_ACK, CLOSING: our FIN is not yet acknowledged

# The settings with which distributions forbid user namespaces, and the value that does so.
_FORBIDDING_SETTINGS = {
    "user.max_user_namespaces": "0",
    "user.max_net_namespaces": "0",
    "kernel.unprivileged_userns_clone": "0",
    "kernel.apparmor_restrict_unprivileged_userns": "1",
}

_Result = TypeVar("_Result")


class NamespaceUnavailable(OSError):
    """This system, or this user, cannot make a namespace. The message says what is missing."""


class NetworkNamespace:
    """A new network namespace. One belongs to a thread, so this has a thread that lives inside."""

    descriptor: int

    def __enter__(self) -> Self:
        self._thread = ThreadPoolExecutor(max_workers=1)
        try:
            self.call(lambda: _unshare(_CLONE_NEWNET))
            self.descriptor = self.call(lambda: os.open("/proc/thread-self/ns/net", os.O_RDONLY))
        except OSError as error:
            self._thread.shutdown()
            raise unavailable("make a network namespace", error) from None
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self.descriptor)
        self._thread.shutdown()

    def call(self, function: Callable[[], _Result]) -> _Result:
        """Run `function` inside. A socket or process that it makes stays inside."""
        return self._thread.submit(function).result()


def gain_capabilities() -> None:
    """Unless this process may already make networks, move it to a user namespace of its own, where it may.

    That gives it no power over the host. It keeps its user and group ids, so the programs that it starts have
    no capabilities. The process must not have started a thread.
    """
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    if all(int(status["CapEff"], 16) >> bit & 1 for bit in (_CAP_NET_ADMIN, _CAP_NET_RAW, _CAP_SYS_ADMIN)):
        return
    user, group = os.geteuid(), os.getegid()
    try:
        _unshare(_CLONE_NEWUSER)
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
        Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    except OSError as error:
        raise unavailable("make a user namespace", error) from None


def unavailable(attempt: str, error: OSError) -> NamespaceUnavailable:
    cause = error.strerror
    if error.errno in (errno.EPERM, errno.EACCES, errno.ENOSPC):
        cause = _forbidding_setting() or "it is not allowed here, as in many containers"
    elif error.errno == errno.EOPNOTSUPP:
        cause = "the kernel has no veth devices (try `modprobe veth`)"
    return NamespaceUnavailable(
        f"cannot {attempt}: {cause}; run as root or, for UDP, use `netsim proxy`, which needs no privilege"
    )


def tcp_is_closing() -> bool:
    """Whether the kernel still has something to deliver for a connection that its program has closed."""
    for table in "/proc/thread-self/net/tcp", "/proc/thread-self/net/tcp6":
        if os.path.exists(table):
            with open(table) as connections:
                if any(line.split()[3] in _TCP_CLOSING_STATES for line in connections):
                    return True
    return False


def _forbidding_setting() -> str:
    for name, forbidding in _FORBIDDING_SETTINGS.items():
        path = Path("/proc/sys", *name.split("."))
        if path.exists() and path.read_text().strip() == forbidding:
            return f"the sysctl {name} is {forbidding}"
    return ""


def _unshare(flags: int) -> None:
    if ctypes.CDLL(None, use_errno=True).unshare(flags):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
