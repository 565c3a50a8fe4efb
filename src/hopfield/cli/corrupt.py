"""`hopfield corrupt`."""

from pathlib import Path
from typing import Annotated

import typer

import hopfield as hf
from hopfield.cli.options import (
    Force,
    Header,
    Labels,
    PatternFiles,
    Seed,
    Size,
    check_pattern_outputs,
    parse_size,
)
from hopfield.cli.printing import count, say

_USUAL_NOISE = 0.1


def corrupt(
    files: PatternFiles,
    output: Annotated[Path, typer.Option("--output", "-o", help="A file or a folder to write.")],
    noise: Annotated[
        float | None,
        typer.Option(
            help="Gaussian noise, as a share of the range; for two-valued patterns, the share "
            f"flipped.  [default: {_USUAL_NOISE} if nothing else is asked for]"
        ),
    ] = None,
    flips: Annotated[float | None, typer.Option(help="The share of entries to invert.")] = None,
    occlude: Annotated[float | None, typer.Option(help="The share of a pattern to hide.")] = None,
    side: Annotated[
        str, typer.Option(help="What is hidden: bottom, top, left, right or random entries.")
    ] = "bottom",
    blank: Annotated[
        bool, typer.Option("--blank", help="Black out what is hidden, rather than mark it unknown.")
    ] = False,
    seed: Seed = 0,
    size: Size = None,
    header: Header = None,
    labels: Labels = None,
    force: Force = False,
) -> None:
    """Make cues: noisy or partly hidden copies of patterns."""
    files = hf.io.list_files(files)
    check_pattern_outputs(files, output, [], force)
    opaque = hf.io.Form(transparent=True)  # A transparent background is paper, as in `store`.
    patterns = hf.read_patterns(
        files, size=parse_size(size), header=header, labels=labels, cues=True, like=opaque
    )
    if noise is None and flips is None and occlude is None:
        noise = _USUAL_NOISE
    cues = hf.corrupt(
        patterns,
        flips=flips or 0,
        noise=noise or 0,
        occlude=occlude or 0,
        side=side,
        blank=blank,
        values=patterns.form.levels if patterns.form.images else None,
        seed=seed,
    )
    hf.write_patterns(output, cues, patterns)
    say(f"Wrote {count(len(cues), 'cue')} to {output}")
