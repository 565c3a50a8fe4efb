"""`hopfield kill` and `hopfield repair`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import hopfield as hf
from hopfield.cli.options import (
    Force,
    Header,
    Labels,
    MemoryFile,
    NewMemoryFile,
    Seed,
    Size,
    check_outputs,
    parse_size,
)
from hopfield.cli.printing import count, say
from hopfield.cli.victims import victims

if TYPE_CHECKING:
    from hopfield.arguments import Array


def kill(
    memory_file: MemoryFile,
    output: NewMemoryFile,
    neurons: Annotated[
        str | None,
        typer.Option(metavar="LIST", help="Kill these neurons, counted from 0: 3,17,40-49."),
    ] = None,
    block: Annotated[
        str | None,
        typer.Option(metavar="WxH+X+Y", help="Kill a rectangle of pixels, from the top left."),
    ] = None,
    random: Annotated[
        int, typer.Option(min=0, metavar="COUNT", help="Kill so many more neurons, at random.")
    ] = 0,
    prune: Annotated[
        float | None,
        typer.Option(min=0, max=1, metavar="SHARE", help="Cut this share of the connections."),
    ] = None,
    by: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Which to prune: weakest (the default) or random."),
    ] = None,
    noise: Annotated[
        float | None,
        typer.Option(min=0, help="Add noise to the weights, as a multiple of their usual size."),
    ] = None,
    levels: Annotated[
        int | None, typer.Option(min=2, help="Round the weights to so many values.")
    ] = None,
    seed: Seed = 0,
    force: Force = False,
) -> None:
    """Damage a copy of a pairwise memory: kill neurons, or harm connections.

    The copy holds weights and no patterns. It can be repaired if it was stored with
    `--rule projection` and has only lost neurons.
    """
    killing = neurons is not None or block is not None or random > 0
    if by is not None and prune is None:
        raise ValueError("--by says which connections --prune cuts; give --prune too")
    if not killing and prune is None and noise is None and levels is None:
        raise ValueError(
            "no damage was named; give --neurons, --block, --random, --prune, --noise or --levels"
        )
    check_outputs([output], force)
    hurt = memory = _load_pairwise(memory_file)
    done = []
    if killing:
        hurt = hf.damage.kill(hurt, victims(memory, neurons, block, random, seed))
        done.append(f"{len(hf.damage.killed(hurt)):,} of {count(hurt.neurons, 'neuron')} killed")
    if prune is not None:
        hurt = hf.damage.prune(hurt, prune, by=by or "weakest", seed=seed)
        done.append(f"{100 * prune:g}% of the connections cut")
    if noise is not None:
        hurt = hf.damage.add_noise(hurt, noise, seed=seed)
        done.append(f"noise of {noise:g} added to the weights")
    if levels is not None:
        hurt = hf.damage.quantize(hurt, levels)
        done.append(f"the weights rounded to {levels:,} values")
    hurt.save(output)
    say(f"Wrote {output}, with {', '.join(done)}")
    say(_prospect(hurt, memory))


def repair(
    memory_file: MemoryFile,
    output: NewMemoryFile,
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="REMINDERS", help="Some stored patterns, in files as for `store`."),
    ] = None,
    method: Annotated[
        str, typer.Option(metavar="NAME", help="exact, or retrain, which takes too few as well.")
    ] = "exact",
    power: Annotated[
        float | None,
        typer.Option(help="Raise the retrained weights to this power: 1 keeps their tail."),
    ] = None,
    desaturation: Annotated[
        float | None, typer.Option(help="The share of the self-weights that recall keeps.")
    ] = None,
    salvage: Annotated[
        bool, typer.Option("--salvage", help="With no reminders: keep what the survivors hold.")
    ] = False,
    size: Size = None,
    header: Header = None,
    labels: Labels = None,
    force: Force = False,
) -> None:
    """Restore a memory that has lost neurons, from a few of its patterns."""
    from hopfield.damage.record import Record

    if salvage and (files or method != "exact" or power is not None or desaturation is not None):
        raise ValueError("--salvage takes no reminders, --method, --power or --desaturation")
    check_outputs([output], force)
    hurt = _load_pairwise(memory_file)
    if salvage:
        hf.damage.salvage(hurt).save(output)
        survivors = hurt.neurons - len(hf.damage.killed(hurt))
        say(f"Wrote {output}, the memory of the {count(survivors, 'surviving neuron')}")
        return
    if not files:
        raise ValueError("no reminders were named; give files of stored patterns, or --salvage")
    cues = hf.read_cues(files, hurt, size=parse_size(size), header=header, labels=labels)
    try:
        healed = hf.damage.repair(
            hurt, _reminders(cues, hurt), method, power=power, desaturation=desaturation
        )
    except hf.damage.StrangerError as error:
        error.name = cues.origins[error.index]
        raise
    healed.save(output)
    whole = hf.damage.is_whole(healed)
    verb = "Restored the whole memory" if whole and power is None else "Retrained it"
    say(f"{verb} from {count(len(cues), 'reminder')}, and wrote {output}")
    if Record.of(healed).mixed:
        say(
            "It stored patterns before its repair was finished, so reminders cannot be counted; "
            "give --power inf with the last of them"
        )
    elif not whole:
        say(_prospect(healed, hurt))


def _load_pairwise(path: Path) -> "hf.Hopfield":
    memory = hf.memories.load_memory(path)
    if not isinstance(memory, hf.Hopfield):
        raise ValueError(
            f"{path} is a {memory.kind} memory, which has no pairwise weights; "
            "store the patterns with --rule projection"
        )
    return memory


def _reminders(cues: "hf.Patterns", memory: "hf.Hopfield") -> "Array":
    """The cues in the memory's own coding and dtype, which the repaired memory takes from them."""
    import numpy as np

    low, high = memory.values
    rows = cues.values.reshape(len(cues), -1)
    if (unclear := (rows != low) & (rows != high)).any():
        row, column = np.argwhere(unclear)[0]
        found = "unknown" if np.isnan(rows[row, column]) else f"{rows[row, column]:g}"
        raise ValueError(
            f"{cues.origins[row]}: entry {column} is {found}; a reminder must be a whole stored "
            f"pattern, of {low:g} and {high:g}"
        )
    return cues.values.astype(memory.dtype)


def _prospect(hurt: "hf.Hopfield", before: "hf.Hopfield") -> str:
    """What it would take to restore `hurt`."""
    try:
        needed = hf.damage.reminders_needed(hurt)
    except hf.damage.BeyondRepairError as error:
        return f"No reminders will restore it exactly: {error.obstacle}"
    if not needed:
        return "It needs no more reminders, but keeps the tail that retraining leaves"
    if not len(before):
        return f"Repair still needs {count(needed, 'reminder')}"
    chosen = hf.damage.choose_reminders(before.patterns, hf.damage.killed(hurt))
    labels = [None if label is None else str(label) for label in before.labels]
    telling = len(set(labels) - {None}) == len(before)
    names = ", ".join(str(labels[index] if telling else index) for index in chosen)
    return f"Repair needs {count(len(chosen), 'reminder')}, such as the patterns {names}"
