import pytest

from netsim.exec.kernel import NamespaceUnavailable
from netsim.exec.namespace import Namespace
from netsim.link.grammar import parse_two_way


@pytest.fixture
def host():
    """A namespace that stands in for the host, so that nothing else on this machine changes under a test."""
    try:
        with Namespace(parse_two_way("loss 100%")) as host:
            yield host
    except NamespaceUnavailable as error:
        pytest.skip(str(error))
