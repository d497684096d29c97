import pytest

from tests.virtual import BAD_LINKS, SEEDS, network


@pytest.fixture(params=BAD_LINKS)
def bad_networks(request):
    """For each kind of bad link, a network for each of several seeds."""
    return lambda **settings: (network(BAD_LINKS[request.param], seed, **settings) for seed in SEEDS)
