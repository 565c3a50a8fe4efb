"""How many noisy cues each learning rule recalls, as a network of 100 neurons fills up."""

import numpy as np

import hopfield as hf

patterns = np.random.default_rng(0).choice([-1, 1], (50, 100))
counts = 10, 20, 35, 50
print(f"{'patterns':12}", *(f"{count:5}" for count in counts))
for rule in hf.rules.RULES:
    shares = []
    for count in counts:
        memory = hf.Hopfield(rule).store(patterns[:count], check=False)
        result = memory.recall(hf.corrupt(patterns[:count], flips=0.1, seed=0))
        shares.append(np.mean(result.index == np.arange(count)))
    print(f"{rule:12}", *(f"{share:5.0%}" for share in shares))
