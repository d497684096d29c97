"""The `lossy_link` fixture. pytest finds it through the package's entry point, so a test needs no import."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import Any

import pytest

from netsim.proxy import proxy


@pytest.fixture
def lossy_link() -> Iterator[Callable[..., proxy.Proxy]]:
    """Call it as you would netsim.lossy_link. It returns a running proxy, which stops when the test ends."""
    with ExitStack() as stack:

        def start(*arguments: Any, **options: Any) -> proxy.Proxy:
            started = stack.enter_context(proxy.lossy_link(*arguments, **options))
            stack.callback(lambda: print(started.summary()))  # pytest shows this only if the test fails
            return started

        yield start
