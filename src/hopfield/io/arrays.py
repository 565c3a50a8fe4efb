"""Arrays of patterns in NumPy's .npy format, and in IDX, the format of MNIST."""

import gzip
import math
import zlib
from pathlib import Path

import numpy as np

from hopfield.arguments import Array, check_allocation
from hopfield.errors import FormatError
from hopfield.io import npy
from hopfield.io.atomic import FilePath, replacing

_IDX_TYPES = {0x08: ">u1", 0x09: ">i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
_CHUNK_BYTES = 2**24


def read_npy(path: FilePath) -> Array:
    """Read an array of real numbers or booleans."""
    try:
        array = npy.parse(np.fromfile(path, np.uint8))
    except (TypeError, ValueError) as error:
        raise FormatError(f"{path} cannot be read as a .npy file: {error}") from error
    if array.dtype.kind not in "biuf" or not array.ndim or not array.size:
        raise FormatError(
            f"{path} holds {array.dtype} of shape {array.shape}; expected an array of real numbers"
        )
    return array.astype(array.dtype.newbyteorder("="), copy=False)


def write_npy(path: FilePath, array: Array) -> None:
    """Write `array` at exactly `path`."""
    with replacing(path, durable=False) as file:
        np.save(file, array, allow_pickle=False)


def read_idx(path: FilePath) -> Array:
    """Read an IDX file of two or more axes, gzipped if its name ends in `.gz`."""
    with gzip.open(path) if _is_gzipped(path) else Path(path).open("rb") as file:
        try:
            start = file.read(4)
            if len(start) < 4 or start[:2] != b"\0\0" or start[2] not in _IDX_TYPES:
                raise ValueError("it does not start as one")
            dtype = np.dtype(_IDX_TYPES[start[2]])
            shape = np.frombuffer(file.read(4 * start[3]), ">u4", start[3]).tolist()
            if len(shape) < 2 or 0 in shape:
                raise ValueError(f"its shape is {tuple(shape)}; expected patterns, not labels")
            claimed = math.prod(shape) * dtype.itemsize
            check_allocation("what its header claims", min(claimed, 2**100))
            content = bytearray()  # It grows with what is there, not with what is claimed.
            while len(content) <= claimed and (chunk := file.read(_CHUNK_BYTES)):
                content += chunk
            if len(content) != claimed:
                raise ValueError(f"it does not hold the {claimed:,} bytes that its header claims")
        except (EOFError, gzip.BadGzipFile, ValueError, zlib.error) as error:
            raise FormatError(f"{path} cannot be read as an IDX file: {error}") from error
    return np.frombuffer(content, dtype).reshape(shape).astype(dtype.newbyteorder("="), copy=False)


def write_idx(path: FilePath, array: Array) -> None:
    """Write `array` in the first IDX type that holds its dtype, gzipped for a `.gz` name."""
    code = next((code for code, name in _IDX_TYPES.items() if np.can_cast(array.dtype, name)), 0x0E)
    head = bytes([0, 0, code, array.ndim]) + np.array(array.shape, ">u4").tobytes()
    content = head + array.astype(_IDX_TYPES[code]).tobytes()
    with replacing(path, durable=False) as file:
        file.write(gzip.compress(content, 1, mtime=0) if _is_gzipped(path) else content)


def _is_gzipped(path: FilePath) -> bool:
    return Path(path).suffix.lower() == ".gz"
