"""The contract's tests, run on patterns of phases."""

import numpy as np
import pytest

import hopfield as hf
from tests.memories import test_contract as contract

# One test multiplies cues by infinity, and these hold zeros.
pytestmark = pytest.mark.filterwarnings("ignore:invalid value encountered in multiply")

PHASES = 5
# Two negate a pattern, and have counterparts in test_phasor.py. The third makes its own memory.
NOT_FOR_PHASES = {
    "test_a_cue_midway_between_two_patterns_is_not_recalled",
    "test_equal_patterns_and_negatives_come_back",
    "test_a_forked_child_can_use_the_threads",
}
globals().update(
    (name, test)
    for name, test in vars(contract).items()
    if name.startswith("test_") and name not in NOT_FOR_PHASES
)


def random_phases(seed, *shape):
    return np.random.default_rng(seed).integers(PHASES, size=shape)


def shifted(patterns, share):
    random = np.random.default_rng(1)
    shifts = random.integers(1, PHASES, patterns.shape) * (random.random(patterns.shape) < share)
    return (patterns + shifts) % PHASES


@pytest.fixture(autouse=True)
def of_phases(monkeypatch):
    patterns = random_phases(0, *contract.PATTERNS.shape)
    monkeypatch.setattr(contract, "PATTERNS", patterns)
    monkeypatch.setattr(contract, "CUES", shifted(patterns, 0.15))
    monkeypatch.setattr(contract, "random_signs", random_phases)
    monkeypatch.setattr(contract, "flipped", shifted)


@pytest.fixture(params=["projection", "hebb"])
def make(request):
    return lambda **options: hf.PhasorHopfield(PHASES, request.param, **options)


@pytest.fixture
def memory(make, of_phases):
    return make().store(contract.PATTERNS, labels=contract.NAMES)
