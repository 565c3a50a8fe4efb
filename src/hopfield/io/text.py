"""Reading a text file, whatever its encoding and line ends."""

from pathlib import Path

import chardet

from hopfield.errors import FormatError
from hopfield.io.atomic import FilePath

_LIKE_ASCII = ("utf-7", "hz")  # Plain text with + or ~ in it can be taken for these.
_ASCII_SAMPLE = 2**16  # Enough to show binary data or UTF-16.


def read_text(path: FilePath) -> str:
    """Return the text of a file, without a byte-order mark and with `\\n` as its line end."""
    return read_utf8(path).decode(errors="replace")


def read_utf8(path: FilePath) -> bytes:
    """Do what `read_text` does, but return UTF-8, which most files already are."""
    content = Path(path).read_bytes()
    telling = _ASCII_SAMPLE if content.isascii() else len(content) + 1
    found = chardet.detect(content, max_bytes=telling, exclude_encodings=_LIKE_ASCII)
    encoding = found["encoding"]
    if encoding is None:
        raise FormatError(f"{path} holds binary data; expected text")
    if encoding not in ("ascii", "utf-8"):
        content = content.decode(encoding, "replace").encode(errors="replace")
    return content.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in content else content
