import pytest

from tests.releases.versions import RELEASES, extract, in_history


@pytest.fixture(scope="session", params=RELEASES)
def release(request, tmp_path_factory):
    commit = RELEASES[request.param]
    if not in_history(commit):
        pytest.skip(f"release {request.param} needs git, and a clone whose history has commit {commit}")
    return extract(commit, tmp_path_factory.mktemp("release"))
