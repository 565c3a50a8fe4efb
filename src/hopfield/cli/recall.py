"""`hopfield recall`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

import hopfield as hf
from hopfield.cli.cluster import Scheduler, Workers, dask_client
from hopfield.cli.options import (
    Force,
    Header,
    Json,
    Labels,
    MemoryFile,
    Seed,
    Size,
    check_pattern_outputs,
    only_given,
    parse_size,
)
from hopfield.cli.printing import count, note, print_json, print_table

_PICTURED = 8


def recall(
    memory_file: MemoryFile,
    cue_files: Annotated[
        list[Path],
        typer.Argument(metavar="CUES", help="Files as for `store`. Empty cells are unknown."),
    ],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A file or a folder for the answers.")
    ] = None,
    json: Json = False,
    plot: Annotated[
        Path | None, typer.Option(help=f"Draw cue, answer and energy for the first {_PICTURED}.")
    ] = None,
    animate: Annotated[
        Path | None, typer.Option(help=f"Write a GIF of the first {_PICTURED} relaxing.")
    ] = None,
    clamp: Annotated[
        bool, typer.Option("--clamp", help="Only fill in unknown entries; keep the known ones.")
    ] = False,
    min_confidence: Annotated[
        float | None, typer.Option(help="Below this an answer is uncertain.  [default: 0.25]")
    ] = None,
    max_steps: Annotated[int | None, typer.Option(min=1, help="The most sweeps to run.")] = None,
    update: Annotated[
        str | None,
        typer.Option(metavar="MODE", help="async, sync or random, for two-valued memories."),
    ] = None,
    seed: Seed = 0,
    size: Size = None,
    header: Header = None,
    labels: Labels = None,
    scheduler: Scheduler = None,
    workers: Workers = None,
    force: Force = False,
) -> None:
    """Recall stored patterns from noisy or partial cues.

    The exit status is 1 if any cue was not recalled.
    """
    files = hf.io.list_files(cue_files)
    check_pattern_outputs(files, output, [plot, animate], force)
    if plot:
        hf.plot.check_format(plot)
    if animate and animate.suffix.lower() != ".gif":
        raise ValueError(f"{animate} is no GIF; expected a name that ends in .gif")
    options = only_given(min_confidence=min_confidence, max_steps=max_steps, update=update)
    with dask_client(scheduler, workers) as client:
        memory = hf.memories.load_memory(memory_file, client=client)
        if update and not isinstance(memory, hf.memories.DiscreteMemory):
            raise ValueError(
                f"--update is for two-valued memories, and {memory_file} is {memory.kind}"
            )
        cues = hf.read_cues(files, memory, size=parse_size(size), header=header, labels=labels)
        answer = partial(memory.recall, clamp=clamp, seed=seed, **options)
        result = answer(cues.values)
        if output:
            hf.write_patterns(output, result.states, cues)
        if plot or animate:
            # A cue's answer does not depend on its batch, so only those drawn pay for a trace.
            _draw(cues, answer(cues.values[:_PICTURED], trace=True), plot, animate)
    _report(cues, result, json)
    if missed := int((result.status != "recalled").sum()):
        if len(memory):
            note(f"{missed:,} of {count(len(cues), 'cue')} not recalled")
        else:
            note(
                f"{memory_file} keeps only weights, so it cannot confirm that an answer was stored"
            )
        raise typer.Exit(1)


def _draw(cues: "hf.Patterns", traced: "hf.Recall", plot: Path | None, gif: Path | None) -> None:
    shown = cues.values[:_PICTURED]
    if len(shown) < len(cues):
        note(f"The pictures show the first {_PICTURED} of {len(cues):,} cues")
    levels = cues.form.levels if cues.sources[0].kind == "image" else None
    if plot:
        titles = cues.origins[:_PICTURED]
        hf.plot.save(hf.plot.recall(shown, traced, titles=titles, levels=levels), plot)
    if gif:
        hf.plot.animate(shown, traced, gif, levels=levels)


def _report(cues: "hf.Patterns", result: "hf.Recall", json: bool) -> None:
    headings = ("cue", "status", "index", "label", "confidence")
    cue, status, label = cues.origins, result.status.tolist(), result.labels
    index, confidence = result.index.tolist(), result.confidence.tolist()
    if json:
        rows = zip(cue, status, index, label, confidence, strict=True)
        print_json([dict(zip(headings, row, strict=True)) for row in rows])
        return
    index = ["-" if place < 0 else place for place in index]
    names = ["-" if name is None else name for name in label]
    confidence = [f"{sure:.2f}" for sure in confidence]
    print_table([headings, *zip(cue, status, index, names, confidence, strict=True)])
