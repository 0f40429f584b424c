"""The fuzzer's targets, run without the fuzzer, so that they keep up with the code."""

import pytest

from tests.perf.fuzz_targets import TARGETS, seeds_of


@pytest.mark.parametrize("name", TARGETS)
def test_each_target_takes_its_seeds(name, tmp_path):
    target, _ = TARGETS[name]
    for seed in seeds_of(name):
        target(tmp_path, seed)
