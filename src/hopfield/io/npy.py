"""NumPy's array format, read without pickles and without trusting its header."""

import math
from io import BytesIO
from tokenize import TokenError

import numpy as np
from numpy.lib import format as npy_format

from hopfield.arguments import Array

_HEADER_BYTES = 2**14  # NumPy itself refuses a longer header.


def parse(content: Array) -> Array:
    """Return the array held by the bytes of a .npy file, `content` (uint8), as a view of them."""
    head = BytesIO(content[:_HEADER_BYTES].tobytes())
    try:
        if npy_format.read_magic(head) == (1, 0):
            shape, fortran_order, dtype = npy_format.read_array_header_1_0(head)
        else:
            shape, fortran_order, dtype = npy_format.read_array_header_2_0(head)
    except (SyntaxError, TokenError, TypeError, ValueError) as error:
        raise ValueError("it has no valid array header") from error
    if dtype.hasobject:
        raise ValueError("it holds Python objects; expected numbers")
    claimed, held = math.prod(shape) * dtype.itemsize, len(content) - head.tell()
    if claimed != held:
        raise ValueError(f"its header claims {claimed:,} bytes of data, and it holds {held:,}")
    return np.ndarray(shape, dtype, content, head.tell(), order="F" if fortran_order else "C")
