"""Simulated learners recall more after repetition, and less after a delay."""

import numpy as np

import hopfield as hf

LAGS, LEARNERS = (0, 2, 5, 10, 30), 20
random = np.random.default_rng(0)

print("lag          ", *(f"{lag:5}" for lag in LAGS))
for repetitions in (1, 2, 4):
    successes = []
    for _ in range(LEARNERS):
        keys, values = random.choice([-1, 1], (2, 12, 70))
        learner = hf.PairedAssociates(0.2, deviation=0, context=70, seed=random)
        learner.store(keys, values, repetitions=repetitions)
        successes.append([learner.recall(keys, lag=lag, seed=random).success for lag in LAGS])
    print(f"{repetitions} repetitions", *(f"{rate:5.2f}" for rate in np.mean(successes, (0, 2))))
