"""What a memory holds: its weights, how alike its patterns are, and their false mixture."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from hopfield import analysis
from hopfield.analysis.alphabets import stored_alphabet, two_valued
from hopfield.analysis.paths import pattern_names
from hopfield.arguments import Array
from hopfield.memories import Hopfield, Memory, inputs
from hopfield.plot.figures import new_axes
from hopfield.plot.pictures import caption, patterns

_MOST_SHOWN = 1024  # Rows of a matrix. A picture has no pixels for more.
_MOST_NAMED = 30


def weights(memory: Hopfield, axes: Axes | None = None) -> Axes:
    """Draw the weights that recall uses: positive in red, negative in blue.

    Of a large network only evenly spaced neurons are shown, so its N×N matrix is never built.
    """
    if not isinstance(memory, Hopfield):
        raise ValueError(f"expected a Hopfield, which has weights; found {memory!r}")
    couplings, step = memory.couplings, -(-memory.neurons // _MOST_SHOWN)
    if couplings.right is not None:
        matrix = couplings.left[::step] @ couplings.right[::step].T
    else:
        part = couplings.left[::step, ::step]
        matrix = part.toarray() if couplings.sparse else part.copy()
    if couplings.diagonal is not None:
        np.fill_diagonal(matrix, couplings.diagonal[::step])
    sizes = np.abs(matrix[matrix != 0])
    # A few huge weights would otherwise bleach all the rest.
    limit = float(np.quantile(sizes, 0.99)) if sizes.size else 1.0
    axes = _matrix(new_axes(axes, (5, 4)), matrix, step, (-limit, limit), "weight")
    axes.set(xlabel="from neuron", ylabel="to neuron")
    return axes


def similarity(memory: Memory, axes: Axes | None = None) -> Axes:
    """Draw the overlap of every stored pattern with every other, or of evenly spaced ones."""
    alphabet, step = stored_alphabet(memory), max(-(-len(memory) // _MOST_SHOWN), 1)
    indices = np.arange(0, len(memory), step)
    shown = memory.take(indices)
    overlaps = alphabet.overlaps(shown, shown)
    # Pictures share their background, so all their overlaps are high and only differences tell.
    least = overlaps.min() if 0 < overlaps.min() < 1 - 1e-9 else -1
    axes = _matrix(new_axes(axes, (5, 4)), overlaps, step, (least, 1), "overlap")
    if len(memory) > _MOST_NAMED:
        axes.set(xlabel="pattern", ylabel="pattern")
        return axes
    names = [caption(name) for name in pattern_names(memory, indices)]
    axes.set_xticks(indices, names, fontsize=8, rotation=90 * (max(map(len, names)) > 2))
    axes.set_yticks(indices, names, fontsize=8)
    return axes


def mixture(
    memory: Memory,
    parts: ArrayLike = (0, 1, 2),
    axes: Sequence[Axes] | None = None,
    *,
    signs: ArrayLike = 1,
) -> list[Axes]:
    """Draw some stored patterns beside their mixture, and say whether the memory rests on it.

    Args:
        parts: The indices of an odd number of two-valued patterns.
        axes: One for each of them, and one for the mixture.
        signs: 1 or −1 for each. Those with −1 are drawn, and vote, as their negatives.
    """
    memory, alphabet = two_valued(memory, "a mixture")
    if len(memory) < 3:
        raise ValueError(f"a mixture needs three patterns or more; found {len(memory)}")
    indices = inputs.pattern_indices(parts, len(memory))
    votes = alphabet.on(memory.take(indices))
    mixed = analysis.mixture(votes, signs)
    negated = np.broadcast_to(signs, len(votes)) < 0
    votes[negated] = ~votes[negated]
    names = [
        "-" * int(no) + name
        for no, name in zip(negated, pattern_names(memory, indices), strict=True)
    ]
    rests = memory.recall(mixed, max_steps=0)
    verdict = (
        "unstable" if rests.status == "unfinished" else "stable" if rests.index < 0 else "stored"
    )
    return patterns([*votes, mixed], axes, titles=[*names, f"{verdict} mixture"], levels=(0, 1))


def _matrix(axes: Axes, matrix: Array, step: int, limits: tuple[float, float], label: str) -> Axes:
    end = len(matrix) * step - 0.5
    image = axes.imshow(
        matrix, "RdBu_r" if limits[0] < 0 else "Reds", extent=(-0.5, end, end, -0.5)
    )
    image.set_clim(limits)
    axes.figure.colorbar(image, ax=axes, label=label)
    axes.locator_params(integer=True)
    return axes
