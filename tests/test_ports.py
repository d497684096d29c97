import socket
import subprocess
import sys

import pytest

from tests import ports
from tests.checkout import ROOT
from tests.real_server import real_server


def test_a_reserved_port_is_given_to_nobody_else_even_while_it_is_unbound():
    mine = {ports.reserve_port(), ports.reserve_port()}
    script = "from tests.ports import reserve_port; print(reserve_port())"
    theirs = int(subprocess.check_output([sys.executable, "-c", script], cwd=ROOT))
    assert len(mine | {theirs}) == 3


def test_a_server_is_not_started_on_a_port_that_another_test_could_take():
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        ephemeral = probe.getsockname()[1]
    with pytest.raises(AssertionError, match="reserve_port"), real_server(port=ephemeral):
        pass
