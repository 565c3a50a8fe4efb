"""How clearly a cue singles out its answer.

With q the cue, a the answer, b the nearest other pattern and d the squared distance over the known
entries, the confidence is (d(q, b) − d(q, a)) / d(a, b): 1 at the answer, 0 midway. Noise can lean
toward one of a few patterns by chance, so the cue must also resemble the answer: lie near it, or
correlate with it more than a shuffled cue would. Otherwise the confidence is 0.
"""

import math
from functools import lru_cache
from statistics import NormalDist
from typing import Any

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels import simd
from hopfield.kernels.jit import inline, kernel

FALSE_ALARMS = 1e-4
"""The chance that noise correlates significantly with any of the stored patterns."""
_FEW = 16  # With more entries than this, a cue that is the same throughout resembles nothing else.


@lru_cache
def deviations(patterns: int) -> float:
    """How many standard errors make a correlation significant, among so many patterns."""
    return -NormalDist().inv_cdf(FALSE_ALARMS / patterns)


@inline
def judge(
    entries: float, to_answer: float, to_rival: float, apart: float, span: float, beats_chance: bool
) -> float:
    # Few entries cannot show a significant correlation, so there "near" reaches further.
    near = to_answer <= (0.25 + 2 / entries) * span
    if apart <= 0 or not (near or beats_chance):
        return 0.0
    return min(max((to_rival - to_answer) / apart, 0.0), 1.0)


@inline
def _is_lookalike(to_answer: float, to_rival: float, apart: float, kept: float) -> bool:
    """Whether a cue is another pattern that merely resembles its answer.

    Noise that leaves a share `kept` of the answer leaves about that confidence too, and a blend
    strays only toward the rival. A lookalike barely leads, by less than that, and strays elsewhere.
    """
    lead = to_rival - to_answer
    elsewhere = to_answer - (apart - lead) / 2
    return lead < min(0.33, 0.45 * kept) * apart and elsewhere > 0.1 * apart


@inline
def significant(entries: float, deviations: float) -> float:
    """The correlation that lies `deviations` standard errors above zero, by Fisher's transform."""
    return math.tanh(deviations / math.sqrt(entries - 3)) if entries > 3 else 2.0


@inline
def _count(word: Any) -> Any:
    return np.int64(simd.popcount(word))


@kernel
def of_bits(cues: Array, known: Array, length: int, nearest: Array, deviations: float) -> Array:
    """Confidence in the first of each cue's two `nearest` packed rows. `known` may be empty.

    Where the two are equal, the pattern is alone, and its negative stands in as the rival.
    """
    confidence = np.empty(cues.shape[0])
    for cue in range(cues.shape[0]):
        entries = 0 if known.size else length
        to_answer = to_rival = apart = cue_on = answer_on = 0
        alone = True
        for word in range(cues.shape[1]):
            mask = known[cue, word] if known.size else ~np.uint64(0)
            query, answer, rival = cues[cue, word], nearest[cue, 0, word], nearest[cue, 1, word]
            alone &= answer == rival
            entries += _count(mask) if known.size else 0
            to_answer += _count((query ^ answer) & mask)
            to_rival += _count((query ^ rival) & mask)
            apart += _count((answer ^ rival) & mask)
            cue_on += _count(query & mask)
            answer_on += _count(answer & mask)
        if alone:
            to_rival, apart = entries - to_answer, entries
        correlation = 1 - 2 * to_answer / entries
        blank = False
        if 0 < answer_on < entries:
            cue_mean, answer_mean = 2 * cue_on / entries - 1, 2 * answer_on / entries - 1
            spread = math.sqrt((1 - cue_mean * cue_mean) * (1 - answer_mean * answer_mean))
            correlation = (correlation - cue_mean * answer_mean) / spread if spread else 0.0
            blank = not spread and entries > _FEW
        # In a small network a cue with a few flips is never significant, so one half suffices.
        beats_chance = correlation >= min(significant(entries, deviations), 0.5)
        span = 0.0 if blank else min(apart, entries / 2)
        confidence[cue] = judge(entries, to_answer, to_rival, apart, span, beats_chance)
        if _is_lookalike(to_answer, to_rival, apart, 1 - 2 * to_answer / entries):
            confidence[cue] = 0.0
    return confidence


@kernel
def of_reals(cues: Array, known: Array, nearest: Array, deviations: float) -> Array:
    """The same for real rows, a lone pattern's rival being its reflection about its own mean."""
    confidence = np.empty(cues.shape[0])
    for cue in range(cues.shape[0]):
        entries, cue_sum, answer_sum, alone = 0, 0.0, 0.0, True
        for at in range(cues.shape[1]):
            alone &= nearest[cue, 0, at] == nearest[cue, 1, at]
            if not known.size or known[cue, at]:
                entries += 1
                cue_sum += cues[cue, at]
                answer_sum += nearest[cue, 0, at]
        cue_mean, answer_mean = cue_sum / entries, answer_sum / entries
        to_answer = to_rival = apart = shared = cue_spread = answer_spread = 0.0
        for at in range(cues.shape[1]):
            if not known.size or known[cue, at]:
                query, answer = np.float64(cues[cue, at]), np.float64(nearest[cue, 0, at])
                rival = 2 * answer_mean - answer if alone else np.float64(nearest[cue, 1, at])
                to_answer += (query - answer) * (query - answer)
                to_rival += (query - rival) * (query - rival)
                apart += (answer - rival) * (answer - rival)
                shared += (query - cue_mean) * (answer - answer_mean)
                cue_spread += (query - cue_mean) * (query - cue_mean)
                answer_spread += (answer - answer_mean) * (answer - answer_mean)
        needed = significant(entries, deviations) * math.sqrt(cue_spread) * math.sqrt(answer_spread)
        # On another scale, or at another level, the nearest pattern is merely the extreme one.
        same_scale = abs(shared - answer_spread) < 0.75 * answer_spread
        same_level = entries * (cue_mean - answer_mean) ** 2 < max(cue_spread, answer_spread)
        resembles = shared > needed and same_scale and same_level
        span = 0.0 if entries > _FEW and cue_spread < 1e-12 * answer_spread else apart
        confidence[cue] = judge(entries, to_answer, to_rival, apart, span, resembles)
        if answer_spread and _is_lookalike(to_answer, to_rival, apart, shared / answer_spread):
            confidence[cue] = 0.0
        if alone and not to_answer:
            confidence[cue] = 1.0
    return confidence
