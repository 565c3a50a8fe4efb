"""Reading a text file, whatever its encoding and line ends."""

from io import BytesIO, TextIOWrapper
from pathlib import Path

import chardet

from hopfield.errors import FormatError
from hopfield.io.atomic import FilePath

_LIKE_ASCII = ("utf-7", "hz")  # Plain text with + or ~ in it can be taken for these.


def read_text(path: FilePath) -> str:
    """Return the text of a file, without a byte-order mark and with `\\n` as its line end."""
    return decode(Path(path).read_bytes(), path)


def decode(content: bytes, path: FilePath) -> str:
    """Do what `read_text` does, for bytes already read from `path`."""
    found = chardet.detect(content, max_bytes=len(content) + 1, exclude_encodings=_LIKE_ASCII)
    encoding = found["encoding"]
    if encoding is None:
        raise FormatError(f"{path} holds binary data; expected text")
    return TextIOWrapper(BytesIO(content), encoding, errors="replace").read()
