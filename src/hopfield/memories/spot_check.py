"""Which patterns `store` tries for stability, so that the check stays cheap."""

import numpy as np

from hopfield.arguments import Array

_LEAST = 64
_WORK, _BULK = 1e8, 10  # So many entries are compared for each of the first few patterns added.


def sample(count: int, added: int, neurons: int) -> Array:
    """All of `count` patterns if they are few, else a seeded sample favoring the last `added`."""
    tried = max(int(_WORK * min(added, _BULK) / (count * neurons)), _LEAST)
    if tried >= count:
        return np.arange(count)
    rng, old = np.random.default_rng(0), count - added
    new = max(min(added, tried // 2), tried * added // count, tried - old)
    picks = rng.choice(old, tried - new, replace=False), old + rng.choice(added, new, replace=False)
    return np.concatenate(picks)
