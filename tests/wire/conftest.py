from contextlib import ExitStack, closing

import pytest

from tests.real_server import real_server
from tests.wire.client import Client


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def serve(stack):
    """Start a server that stops after its clients have left, so that it need not wait for them."""
    return lambda *flags, **options: stack.enter_context(real_server(*flags, **options))


@pytest.fixture
def open_client(stack):
    return lambda server, secret=b"": stack.enter_context(closing(Client(server.address, secret)))
