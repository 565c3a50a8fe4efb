"""Which pattern files a user's paths mean, and what the files written for them are called."""

import errno
import os
import re
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path
from typing import Literal, TypeAlias

from hopfield.io.atomic import FilePath

Kind: TypeAlias = Literal["image", "table", "npy", "idx"]
FilePaths: TypeAlias = FilePath | Iterable[FilePath]

# Images that cannot be read are listed too, so that they are reported rather than skipped.
_IMAGES = "png|jpe?g|jfif|bmp|gif|tiff?|webp|p[bgpn]m|heic|heif|avif|jxl|jp2|svg|psd|ico|tga"
_KINDS: dict[Kind, re.Pattern[str]] = {
    "image": re.compile(rf"\.({_IMAGES})$"),
    "table": re.compile(r"\.(csv|tsv|tab|txt|dat)$"),
    "npy": re.compile(r"\.npy$"),
    "idx": re.compile(r"(\.idx\d?|[-.]idx\d-\w+|-ubyte)(\.gz)?$"),
}
OTHER_FORMATS = (".npz", ".xlsx", ".xls", ".ods", ".json", ".parquet", ".pdf", ".zip")
"""Endings that are likely to be tried, and that mean neither a table nor a folder."""


def kind_of(path: Path) -> Kind | None:
    """Return the kind of pattern file that the name of `path` announces, if any."""
    name = path.name.lower()
    for kind, ending in _KINDS.items():
        if ending.search(name):
            return kind
    return None


def list_files(paths: FilePaths) -> list[Path]:
    """Return `paths`, with each folder replaced by its images in the order of their names."""
    files = []
    for path in map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths):
        if path.is_dir():
            files += _images_in(path)
        elif path.exists():
            files.append(path)
        else:
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(path))
    if not files:
        raise ValueError("no files were given; expected images, folders, tables or arrays")
    return files


def _images_in(folder: Path) -> list[Path]:
    with os.scandir(folder) as entries:
        names = [entry.name for entry in entries if not entry.is_dir()]
    images = [name for name in names if name[0] != "." and _KINDS["image"].search(name.lower())]
    if not images:
        raise ValueError(f"{folder} holds no images; name its subfolders or other files one by one")
    return [folder / name for name in sorted(images)]


def output_paths(files: Sequence[Path], output: FilePath) -> list[Path]:
    """Return the files that `write_patterns` writes at `output` for patterns read from `files`.

    That is `output` itself if it is named like a pattern file. Otherwise it is a folder, with a
    file for each of `files` under the same name, images as PNG; a name met again gets a number.
    """
    output = Path(output)
    if output.is_dir() or kind_of(output) is None:
        if not output.is_dir() and (output.exists() or output.suffix.lower() in OTHER_FORMATS):
            raise ValueError(f"{output} is neither a folder nor a .png, .csv, .npy or IDX file")
        return [output / name for name in _distinct([_output_name(file) for file in files])]
    if kind_of(output) == "image":
        if output.suffix.lower() != ".png":
            raise ValueError(f"{output} is no PNG; images are written as .png, which is lossless")
        if len(files) > 1:
            raise ValueError(f"{output} can hold one image; name a folder for {len(files)} files")
    return [output]


def _output_name(file: Path) -> str:
    kind = kind_of(file)
    if kind == "image":
        return f"{file.stem}.png"
    return file.name if kind else f"{file.name}.csv"


def _distinct(names: list[str]) -> list[str]:
    """Number the repeats among `names`, ignoring case as many file systems do."""
    taken, seen, distinct = {name.casefold() for name in names}, set(), []
    for name in names:
        if name.casefold() in seen:
            ending = next(filter(None, (kind.search(name.lower()) for kind in _KINDS.values())))
            stem, suffix = name[: -len(ending[0])], name[-len(ending[0]) :]
            numbered = (f"{stem}-{number}{suffix}" for number in count(2))
            name = next(option for option in numbered if option.casefold() not in taken)
            taken.add(name.casefold())
        seen.add(name.casefold())
        distinct.append(name)
    return distinct
