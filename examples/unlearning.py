"""Dreams thin out a network's false memories, until they erase the true ones too."""

import numpy as np

import hopfield as hf

rng = np.random.default_rng(0)
patterns, starts = rng.choice([-1, 1], (12, 100)), rng.choice([-1, 1], (1000, 100))
for amount in (0, 0.3, 0.7, 1.2):
    memory = hf.Hopfield(hf.rules.Unlearning(amount)).store(patterns, check=False)
    ends = memory.recall(starts).states
    false = np.abs(ends @ patterns.T).max(axis=1) < 100  # Neither a pattern nor its negative.
    print(
        f"amount {amount:.1f}: {false.mean():.0%} of random states end in a false memory, "
        f"and {len(memory.unstable())} patterns are unstable"
    )
