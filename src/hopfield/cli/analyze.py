"""`hopfield analyze`, and those of its commands that examine a memory file."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

import hopfield as hf
from hopfield.cli import sweeps
from hopfield.cli.options import Force, Json, MemoryFile, Seed
from hopfield.cli.printing import count, note
from hopfield.cli.reports import Csv, Update, check_reports, report

_LISTED = 20
_PICTURES = {
    "weights": "weights",
    "similarity": "similarity",
    "landscape": "landscape",
    "mixture": "mixture",
    "states": "state_graph",
}

analyze = typer.Typer(help="Measure capacity, basins and false memories, and draw them.")
analyze.command("capacity")(sweeps.capacity)
analyze.command("noise")(sweeps.noise)
analyze.command("phases")(sweeps.phases)


@analyze.command()
def false_memories(
    memory_file: MemoryFile,
    starts: Annotated[int, typer.Option(min=1, help="How many random states to try.")] = 1000,
    overlap: Annotated[
        float, typer.Option(help="How closely a state must match a pattern or a mixture.")
    ] = 1.0,
    seed: Seed = 0,
    csv: Csv = None,
    json: Json = False,
    force: Force = False,
) -> None:
    """Find the false memories that random states fall into."""
    check_reports(csv, None, force)
    found = hf.analysis.sample_attractors(
        hf.memories.load_memory(memory_file), starts, overlap=overlap, seed=seed
    )
    report(found.where(found["kind"] != "stored"), csv, json, _LISTED)
    ends = Counter("not at rest" if row < 0 else found["kind"][row] for row in found.ends)
    shares = (f"{number / starts:.1%} {kind}" for kind, number in ends.most_common())
    note(f"Of {count(starts, 'random start')}: {', '.join(shares)}")


@analyze.command()
def attractors(
    memory_file: MemoryFile,
    update: Annotated[str, typer.Option(metavar="NAME", help="async or sync.")] = "async",
    seed: Seed = 0,
    csv: Csv = None,
    json: Json = False,
    force: Force = False,
) -> None:
    """List every attractor and its basin.

    The memory must be two-valued, with up to 26 neurons.
    """
    check_reports(csv, None, force)
    memory = hf.memories.load_memory(memory_file)
    found = hf.analysis.attractors(memory, update=update, seed=seed)
    on = found.states.reshape(len(found.states), -1) > sum(memory.values) / 2
    states = (on.astype("u1") + ord("0")).view(f"S{on.shape[1]}")[:, 0].astype(str)
    report(hf.analysis.Columns(state=states, **found), csv, json, _LISTED)


@analyze.command()
def basins(
    memory_file: MemoryFile,
    success: Annotated[float, typer.Option(help="The share of cues that must return.")] = 0.9,
    trials: Annotated[int, typer.Option(min=1, help="Cues at each distance.")] = 40,
    update: Update = "async",
    seed: Seed = 0,
    csv: Csv = None,
    json: Json = False,
    force: Force = False,
) -> None:
    """Measure how many flips each pattern comes back from."""
    import numpy as np

    check_reports(csv, None, force)
    memory = hf.memories.load_memory(memory_file)
    radii = hf.analysis.radius(memory, success=success, trials=trials, seed=seed, update=update)
    order = radii.argsort(kind="stable")
    labels = np.array(["" if label is None else label for label in memory.labels], object)
    table = hf.analysis.Columns(index=order, label=labels[order], radius=radii[order])
    report(table, csv, json, _LISTED)


@analyze.command()
def draw(
    picture: Annotated[str, typer.Argument(metavar="PICTURE", help=f"{', '.join(_PICTURES)}.")],
    memory_file: MemoryFile,
    output: Annotated[Path, typer.Option("--output", "-o", help="The PNG, SVG or PDF to write.")],
    index: Annotated[
        list[int] | None,
        typer.Option(min=0, help="A pattern of a landscape or a mixture. Repeatable."),
    ] = None,
    force: Force = False,
) -> None:
    """Draw a picture of a memory."""
    from hopfield.arguments import one_of

    plot = getattr(hf.plot, _PICTURES[one_of("PICTURE", picture, _PICTURES)])
    if index and picture not in ("landscape", "mixture"):
        raise ValueError(f"--index applies to a landscape or a mixture, not to {picture}")
    check_reports(None, output, force)
    hf.plot.save(plot(hf.memories.load_memory(memory_file), *[index] if index else []), output)
