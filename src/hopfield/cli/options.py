"""Arguments that several commands take, and the check of the files that they will write."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

import hopfield as hf

MemoryFile = Annotated[Path, typer.Argument(metavar="MEMORY", help="A memory file (.npz).")]
NewMemoryFile = Annotated[Path, typer.Option("--output", "-o", help="The memory file to write.")]
Force = Annotated[bool, typer.Option("--force", "-f", help="Overwrite existing files.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Seed = Annotated[int, typer.Option(min=0, help="The seed of every random choice.")]
PatternFiles = Annotated[
    list[Path],
    typer.Argument(metavar="FILES", help="Images, folders of images, CSV, TSV, .npy or IDX."),
]
Size = Annotated[str | None, typer.Option(metavar="WxH", help="Scale images to this size.")]
Header = Annotated[
    bool | None,
    typer.Option(
        "--header/--no-header", help="Whether a table's first row of numbers is a header."
    ),
]
Labels = Annotated[
    str | None,
    typer.Option(metavar="COLUMN", help="A table's column of labels: its heading or its number."),
]


def check_outputs(paths: Iterable[Path | None], force: bool, folder: Path | None = None) -> None:
    """Refuse, before any work, files that cannot or must not be written. `None` is skipped.

    `folder` is one that the command will make, if need be, before it writes into it.
    """
    seen = set()
    for path in filter(None, paths):
        if (real := os.path.realpath(path)) in seen:
            raise ValueError(f"{path} is named for two outputs; give each its own file")
        seen.add(real)
        if path.is_dir():
            raise ValueError(f"{path} is a folder; expected the name of a file to write")
        if path.is_file() and not force:
            raise ValueError(f"{path} exists; pass --force to overwrite it")
        nearest = next(place for place in (path, *path.parents) if place.exists())
        if nearest != path and not (nearest.is_dir() and path.parent in (nearest, folder)):
            raise ValueError(f"{path} cannot be written: there is no folder {path.parent}")
        if not os.access(nearest, os.W_OK):
            raise ValueError(f"{path} cannot be written: permission denied")


def only_given(**options: Any) -> dict[str, Any]:
    """The options that are not None, so that the library's defaults stand for the rest."""
    return {name: value for name, value in options.items() if value is not None}


def parse_size(text: str | None) -> tuple[int, int] | None:
    """Read `--size`, such as 64x48, as (width, height)."""
    if text is None:
        return None
    sides = re.fullmatch(r"\s*([1-9]\d*)\s*[xX×]\s*([1-9]\d*)\s*", text)
    if not sides:
        raise ValueError(f"--size is {text!r}; expected a width and a height, such as 64x48")
    return int(sides[1]), int(sides[2])


def check_pattern_outputs(
    files: list[Path], output: Path | None, others: Iterable[Path | None], force: bool
) -> None:
    """Check what `write_patterns` will write at `output` for `files`, and some `others`."""
    paths = [] if output is None else hf.io.output_paths(files, output)
    check_outputs([*paths, *others], force, folder=None if paths == [output] else output)
