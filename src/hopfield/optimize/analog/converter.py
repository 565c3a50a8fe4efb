"""Tank and Hopfield's analog-to-digital converter (1986)."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from hopfield.arguments import Array, number, one_of, whole_number
from hopfield.optimize.constrained.base import whole_array
from hopfield.optimize.matrices import real_array

MAX_BITS = 52  # Every threshold, a multiple of ½, is then exact.

# For the bit of value v: a mask of the bits that inhibit it, and its own threshold. The weight
# between two bits is minus the product of their values; each neuron's field is divided by its own.
_CIRCUITS: dict[str, Callable[[int], tuple[int, float]]] = {
    "triangular": lambda value: (-2 * value, value - 0.5),
    "original": lambda value: (~value, math.nextafter(value / 2, math.inf)),  # A tie means off.
}


def digitize(
    levels: ArrayLike, bits: int = 4, circuit: str = "triangular", start: ArrayLike = 0
) -> Array:
    """Convert analog levels to whole numbers, each by a network with one neuron per bit.

    Args:
        levels: Any shape, on the scale of the codes: 0 to 2**bits − 1.
        bits: The number of neurons.
        circuit: In the `"triangular"` one only higher bits inhibit lower ones, and the code is the
            nearest, halves going up, from any start. The `"original"` one is symmetric, and often
            comes to rest on a neighboring code.
        start: The code at which the neurons begin, or one for each level.

    Returns:
        The codes, as int64 in the shape of `levels`.
    """
    inputs = real_array("levels", levels)
    count = int(number("bits", whole_number("bits", bits), 1, MAX_BITS))
    wiring = _CIRCUITS[one_of("circuit", circuit, _CIRCUITS)]
    codes = whole_array("start", start, 0, 2**count - 1)
    if codes.shape not in ((), inputs.shape):
        raise ValueError(f"start has shape {codes.shape}; expected one code, or {inputs.shape}")
    while True:
        before = codes
        for value in (1 << bit for bit in reversed(range(count))):
            inhibitors, threshold = wiring(value)
            codes = (codes & ~value) | value * (inputs - (codes & inhibitors) >= threshold)
        if (codes == before).all():
            return np.asarray(codes)
