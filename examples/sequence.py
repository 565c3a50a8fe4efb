"""Store a word as a sequence of patterns, and replay it from a noisy first letter."""

import numpy as np

import hopfield as hf

word = "MISSISSIPPI"
alphabet = dict(zip("IMPS", np.random.default_rng(0).choice([-1, 1], (4, 200)), strict=True))
frames = np.stack([alphabet[letter] for letter in word])
cue = hf.corrupt(frames[0], flips=0.2)

# What follows ISSI depends on the letter before it, so the network must look five letters back.
for context in (1, 5):
    memory = hf.SequenceMemory(context=context).store(frames, list(word), check=False)
    replay = memory.replay(cue)
    letters = "".join(letter or "?" for letter in replay.labels)
    print(f"context={context}: M{letters} ({replay.status})")
