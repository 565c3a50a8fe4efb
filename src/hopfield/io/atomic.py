"""Replacing a file all at once, so that a failure at any step leaves the old one whole."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeAlias

FilePath: TypeAlias = str | os.PathLike[str]


@contextmanager
def replacing(path: FilePath, durable: bool = True) -> Iterator[BinaryIO]:
    """Yield a temporary file that takes the place of `path` if the block ends without an error.

    A symbolic link is followed and the old file's permissions are kept. `durable=False` skips
    the wait for the disk, for results that can be made again.
    """
    given = Path(path)
    if given.exists() and not given.is_file():  # A device or a pipe must not be renamed over.
        with given.open("wb") as stream:
            yield stream
        return
    target = Path(os.path.realpath(given))
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(given))
    temporary = target.with_name(f".hopfield-{os.urandom(8).hex()}.tmp")
    try:
        with temporary.open("xb") as file:
            with suppress(FileNotFoundError):
                shutil.copymode(target, temporary)
            yield file
            file.flush()
            if durable:
                os.fsync(file.fileno())
        temporary.replace(target)
    except BaseException as error:
        with suppress(OSError):
            temporary.unlink()
        if isinstance(error, OSError) and error.errno and error.filename in (None, str(temporary)):
            raise OSError(error.errno, error.strerror, str(given)) from error
        raise
    if durable:
        _sync_folder(target.parent)


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows and some network file systems cannot sync a folder.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
