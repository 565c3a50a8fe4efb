"""Arguments that several commands take, and the check of the files that they will write."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

MemoryFile = Annotated[Path, typer.Argument(metavar="MEMORY", help="A memory file (.npz).")]
NewMemoryFile = Annotated[Path, typer.Option("--output", "-o", help="The memory file to write.")]
Force = Annotated[bool, typer.Option("--force", "-f", help="Overwrite existing files.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Seed = Annotated[int, typer.Option(min=0, help="The seed of every random choice.")]


def check_outputs(paths: Iterable[Path | None], force: bool) -> None:
    """Refuse, before any work, files that cannot or must not be written. `None` is skipped."""
    seen = set()
    for path in filter(None, paths):
        if (real := os.path.realpath(path)) in seen:
            raise ValueError(f"{path} is named for two outputs; give each its own file")
        seen.add(real)
        if path.is_dir():
            raise ValueError(f"{path} is a folder; expected the name of a file to write")
        if path.is_file() and not force:
            raise ValueError(f"{path} exists; pass --force to overwrite it")
        if not path.parent.is_dir():
            raise ValueError(f"{path} cannot be written: there is no folder {path.parent}")
        if not os.access(path if path.exists() else path.parent, os.W_OK):
            raise ValueError(f"{path} cannot be written: permission denied")
