import ctypes
import sys

import pytest

from netsim.exec import netlink
from netsim.exec.kernel import NamespaceUnavailable, NetworkNamespace
from netsim.exec.namespace import Namespace
from netsim.link.grammar import parse_two_way


def enter_network(descriptor):
    """Move this thread, and what it starts from now on, to that network namespace. False if it may not."""
    return ctypes.CDLL(None).setns(descriptor, 0) == 0


@pytest.fixture
def private_network():
    """Keeps netsim's devices off the machine's own network.

    When an address appears or vanishes there, Chromium aborts the page that another test is loading.
    """
    if sys.platform != "linux":
        pytest.skip("needs Linux")
    with open("/proc/thread-self/ns/net") as original:
        if not enter_network(original.fileno()):
            pytest.skip("needs root, to enter a network namespace and come back")
        with NetworkNamespace() as private:
            assert enter_network(private.descriptor)
            try:
                netlink.bring_up("lo")
                yield
            finally:
                assert enter_network(original.fileno())


@pytest.fixture
def host(private_network):
    """A namespace that stands in for the host, with a network that no other test changes."""
    try:
        with Namespace(parse_two_way("loss 100%")) as host:
            yield host
    except NamespaceUnavailable as error:
        pytest.skip(str(error))
