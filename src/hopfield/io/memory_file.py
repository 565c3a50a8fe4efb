"""The memory file: an uncompressed .npz of arrays and a JSON header, which NumPy alone opens."""

import json
import os
import struct
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from typing import Any

import numpy as np
from zlib_ng import zlib_ng

from hopfield.arguments import Array
from hopfield.errors import FormatError
from hopfield.io import npy
from hopfield.io.atomic import FilePath, replacing

FORMAT_VERSION = 1

_HEADER = "header"
_CONTAINER_KEYS = ("format", "version", "arrays")
_CHUNK_BYTES = 2**18
_LOCAL_HEADER = struct.Struct("<4s22xHH")  # A signature, and the lengths of two fields that follow.


def write(path: FilePath, header: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
    """Replace the file at exactly `path`, atomically, with `header` (JSON-able) and `arrays`.

    The header keys `format`, `version` and `arrays`, and the array name `header`, are taken.
    """
    if _HEADER in arrays or not header.keys().isdisjoint(_CONTAINER_KEYS):
        raise ValueError(f"the names {(_HEADER, *_CONTAINER_KEYS)} belong to the file format")
    container = {"format": "hopfield", "version": FORMAT_VERSION, "arrays": list(arrays)}
    members = {_HEADER: np.array(to_json({**container, **header}).encode()), **arrays}
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        for name, array in members.items():
            # A bare ZipInfo carries a fixed date, so equal memories give equal files.
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.asarray(array), allow_pickle=False)


def to_json(header: Mapping[str, Any]) -> str:
    """Spell out a header, NumPy's numbers and arrays included."""

    def plain(value: object) -> Any:
        if isinstance(value, np.generic | np.ndarray):
            return value.tolist()
        raise ValueError(
            f"the metadata holds a {type(value).__name__}; expected what JSON can hold"
        )

    return json.dumps(header, default=plain)


def read(path: FilePath) -> tuple[dict[str, Any], dict[str, Array]]:
    """Return the header and the arrays that `write` was given, with every checksum verified.

    Raises:
        FormatError: The file is damaged, is no memory file, or is of a newer format.
    """
    with Path(path).open("rb") as file:
        try:
            arrays = _read_members(file)
            header = json.loads(arrays.pop(_HEADER).item()) if _HEADER in arrays else None
        # RuntimeError is what zipfile raises for flags that it does not support.
        except (
            struct.error,
            zipfile.BadZipFile,
            EOFError,
            OSError,
            RuntimeError,
            TypeError,
            ValueError,
        ) as error:
            reason = str(error) or "it ends too soon"
            raise FormatError(f"{path} is damaged or is not a memory file ({reason})") from error
    if not isinstance(header, dict) or header.get("format") != "hopfield":
        raise FormatError(f"{path} is not a memory file: it has no hopfield header")
    _, version, names = (header.pop(key, None) for key in _CONTAINER_KEYS)
    check_version(path, version)
    if names != list(arrays):
        raise FormatError(f"{path} is damaged: it holds {list(arrays)}; expected {names}")
    return header, arrays


def check_version(path: FilePath, version: object) -> None:
    """Refuse a file whose format this release cannot read."""
    if version != FORMAT_VERSION:
        raise FormatError(
            f"{path} has format version {version!r}, and this release reads version "
            f"{FORMAT_VERSION}; a newer file needs a newer hopfield"
        )


@contextmanager
def locked(path: FilePath) -> Iterator[None]:
    """Hold the memory file at `path` for a load, change and save, waiting for other holders.

    Plain readers need no lock, since a save replaces the file in one step.
    """
    from filelock import FileLock

    target = Path(os.path.realpath(path))
    # The lock is a file of its own, because saving gives the memory file a new inode.
    with FileLock(target.with_name(f".{target.name}.lock")):
        yield


def _read_members(file: BufferedReader) -> dict[str, Array]:
    with zipfile.ZipFile(file) as archive:
        members = archive.infolist()
        if any(member.compress_type != zipfile.ZIP_STORED for member in members):
            raise ValueError("it is compressed")
        if sum(member.file_size for member in members) > os.fstat(file.fileno()).st_size:
            raise ValueError("its arrays claim more bytes than the file holds")
        return {
            member.filename.removesuffix(".npy"): npy.parse(_verified_bytes(file, member))
            for member in members
        }


def _verified_bytes(file: BufferedReader, member: zipfile.ZipInfo) -> Array:
    """Read a member straight into an array. zipfile would copy it, and its CRC is slower."""
    file.seek(member.header_offset)
    signature, *lengths = _LOCAL_HEADER.unpack(file.read(_LOCAL_HEADER.size))
    file.seek(sum(lengths), os.SEEK_CUR)
    content, checksum, held = np.empty(member.file_size, np.uint8), 0, 0
    for start in range(0, len(content), _CHUNK_BYTES):
        chunk = content[start : start + _CHUNK_BYTES].data
        held += file.readinto(chunk)
        checksum = zlib_ng.crc32(chunk, checksum)
    if (signature, held, checksum) != (b"PK\3\4", len(content), member.CRC):
        raise ValueError(f"the checksum of {member.filename!r} is wrong")
    return content
