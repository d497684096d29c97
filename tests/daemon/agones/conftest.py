import pytest

from tests.daemon.agones.mock_sidecar import mock_sidecar


@pytest.fixture
def sidecar(monkeypatch):
    with mock_sidecar() as mock:
        monkeypatch.setenv("AGONES_SDK_HTTP_PORT", str(mock.port))
        yield mock
