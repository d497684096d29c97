"""Without atheris: each target must still run, and its seeds must still get past the parser."""

import pytest

from tests.fuzz.targets import TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_a_target_reaches_its_parser_and_survives_damaged_seeds(name):
    run, seeds = TARGETS[name].run, list(TARGETS[name].seeds())
    accepted = [seed for seed in seeds if run(seed)]
    assert len(accepted) > len(seeds) / 2
    seed = accepted[0]
    for damaged in (b"", seed[: len(seed) // 2], seed[:-1] + b"\xff"):
        run(damaged)
