"""Tie pictures to codes of another shape and coding in one weight matrix, and recall either."""

import numpy as np

import hopfield as hf

random = np.random.default_rng(0)
pictures = random.choice(np.uint8([0, 255]), (5, 12, 12))
codes = random.choice([-1, 1], (5, 80))
pairs = hf.PairMemory(hf.Hopfield("hebb")).store(pictures, codes, labels=list("ABCDE"))

forward = pairs.recall(keys=hf.corrupt(pictures, flips=0.15))
print("From noisy pictures:", forward.labels, "codes exact:", np.array_equal(forward.values, codes))
backward = pairs.recall(values=codes)
print("From codes:", backward.labels, "pictures exact:", np.array_equal(backward.keys, pictures))
