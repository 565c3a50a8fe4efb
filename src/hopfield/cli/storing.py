"""`hopfield store`, `add` and `forget`."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

import hopfield as hf
from hopfield.cli.cluster import Scheduler, Workers, dask_client
from hopfield.cli.options import (
    Force,
    Header,
    Labels,
    MemoryFile,
    NewMemoryFile,
    PatternFiles,
    Size,
    check_outputs,
    only_given,
    parse_size,
)
from hopfield.cli.printing import count, say

Threshold = Annotated[
    float | None,
    typer.Option(help="Make patterns two-valued: entries above this are on. Pixels are 0 to 255."),
]

# Each setting belongs to one model, and so implies it.
_MODEL_OF = {"rule": "hopfield", "degree": "dense", "beta": "modern", "similarity": "modern"}


def store(
    files: PatternFiles,
    output: NewMemoryFile,
    model: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="hopfield, dense, modern, or auto: dense for two-valued data, otherwise modern.",
        ),
    ] = "auto",
    rule: Annotated[
        str | None, typer.Option(metavar="NAME", help="The learning rule. Implies hopfield.")
    ] = None,
    degree: Annotated[
        int | None, typer.Option(help="The energy's degree, in place of exp. Implies dense.")
    ] = None,
    beta: Annotated[
        float | None, typer.Option(help="A finite beta blends patterns. Implies modern.")
    ] = None,
    similarity: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="euclidean, dot, cosine or manhattan. Implies modern."),
    ] = None,
    size: Size = None,
    threshold: Threshold = None,
    header: Header = None,
    labels: Labels = None,
    sharded: Annotated[
        bool, typer.Option("--sharded", help="Write a folder of shards, as a cluster does.")
    ] = False,
    scheduler: Scheduler = None,
    workers: Workers = None,
    force: Force = False,
) -> None:
    """Store patterns in a new memory file."""
    sharded = sharded or scheduler is not None or workers is not None
    if sharded and output.is_dir():
        from hopfield.memories.shards.folder import MANIFEST

        check_outputs([output / MANIFEST], force)
    else:
        check_outputs([output], force)
    empty = new_memory(
        model, only_given(rule=rule, degree=degree, beta=beta, similarity=similarity)
    )
    reading: dict[str, Any] = {
        "size": parse_size(size),
        "threshold": threshold,
        "header": header,
        "labels": labels,
    }
    with dask_client(scheduler, workers) as client:
        build = partial(hf.store_files_in_shards, client=client) if sharded else hf.store_files
        memory = build(files, empty, **reading)
        memory.save(output)
    stored = count(len(memory), "pattern")
    say(f"Stored {stored} of shape {memory.shape} in {output} ({memory.kind})")


def add(
    memory_file: MemoryFile,
    files: PatternFiles,
    size: Size = None,
    threshold: Threshold = None,
    header: Header = None,
    labels: Labels = None,
) -> None:
    """Add patterns to a memory file."""
    with _changing(memory_file) as memory:
        before = len(memory)
        if not before and isinstance(memory, hf.Hopfield) and hf.damage.awaits_repair(memory):
            raise ValueError(
                f"{memory_file} has killed neurons, and new patterns would end its exact repair "
                "for good; run hopfield repair first"
            )
        hf.store_files(
            files, memory, size=parse_size(size), threshold=threshold, header=header, labels=labels
        )
    if len(memory):
        say(f"Added {count(len(memory) - before, 'pattern')}; {memory_file} holds {len(memory):,}")
    else:
        say(f"Learned into the weights of {memory_file}, which keeps no patterns")


def forget(
    memory_file: MemoryFile,
    patterns: Annotated[
        list[str] | None,
        typer.Argument(metavar="PATTERNS", help="Labels, or indices as `info` lists them."),
    ] = None,
    label: Annotated[
        list[str] | None, typer.Option(help="A label, even if it is a number. Repeatable.")
    ] = None,
    index: Annotated[list[int] | None, typer.Option(min=0, help="An index. Repeatable.")] = None,
) -> None:
    """Remove patterns from a memory file. The later ones are renumbered."""
    if not (patterns or label or index):
        raise ValueError("nothing to forget was named; give labels or indices")
    with _changing(memory_file) as memory:
        labels = [None if name is None else str(name) for name in memory.labels]
        chosen = set(index or [])
        for word in patterns or []:
            chosen.update(_meant_by(word, labels))
        for word in label or []:
            chosen.update(_labelled(word, labels))
        memory.forget(sorted(chosen))
    say(f"Forgot {count(len(chosen), 'pattern')}; {memory_file} holds {len(memory):,}")


def new_memory(model: str, settings: dict[str, Any]) -> "hf.Memory | None":
    """The empty memory that `--model` and its settings ask for, or None if the data decide."""
    from hopfield.arguments import one_of
    from hopfield.memories import MODELS

    one_of("--model", model, ["auto", *sorted(set(_MODEL_OF.values()))])
    for name in settings:
        if model not in ("auto", _MODEL_OF[name]):
            raise ValueError(
                f"--{name} is a setting of the {_MODEL_OF[name]} model, not of {model}"
            )
        model = _MODEL_OF[name]
    return None if model == "auto" else MODELS[model](**settings)


@contextmanager
def _changing(path: Path) -> Iterator["hf.Memory"]:
    """Load a memory and save it again, while any other such change waits its turn."""
    path.stat()  # A mistyped name should not leave a lock file behind.
    with hf.io.memory_file.locked(path):
        memory = hf.memories.load_memory(path)
        yield memory
        memory.save(path)


def _labelled(word: str, labels: list[str | None]) -> list[int]:
    if word not in labels:
        raise ValueError(f"no pattern is labelled {word!r}; `hopfield info --list` shows them all")
    return [place for place, label in enumerate(labels) if label == word]


def _meant_by(word: str, labels: list[str | None]) -> list[int]:
    if not word.isdecimal():
        return _labelled(word, labels)
    if word not in labels:
        return [int(word)]
    if int(word) < len(labels) and _labelled(word, labels) != [int(word)]:
        raise ValueError(f"{word} is both a label and an index; say which with --label or --index")
    return _labelled(word, labels)
