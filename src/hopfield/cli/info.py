"""`hopfield info`."""

from typing import Annotated, Any

import typer

import hopfield as hf
from hopfield.cli.options import Json, MemoryFile
from hopfield.cli.printing import print_json, print_table, say

_LISTED = 30
_CHECKED = 20_000  # The check compares every pair of patterns.


def info(
    memory_file: MemoryFile,
    list_all: Annotated[
        bool, typer.Option("--list", help=f"List every pattern, not just the first {_LISTED}.")
    ] = False,
    check: Annotated[
        bool, typer.Option("--check", help=f"Find unstable patterns even among over {_CHECKED:,}.")
    ] = False,
    json: Json = False,
) -> None:
    """Describe a memory file and list its patterns."""
    memory = hf.load(memory_file)
    facts = _facts(memory, len(memory) if check else _CHECKED)
    if json:
        print_json({**facts, "labels": memory.labels})
        return
    print_table((name, _worded(fact)) for name, fact in facts.items() if fact is not None)
    if any(label is not None for label in memory.labels):
        shown = memory.labels if list_all else memory.labels[:_LISTED]
        say("")
        print_table(
            [("index", "label"), *enumerate("" if name is None else name for name in shown)]
        )
        if len(shown) < len(memory):
            say(f"and {len(memory) - len(shown):,} more; --list shows them all")


def _facts(memory: "hf.Memory", most_checked: int) -> dict[str, Any]:
    form = hf.io.Form() if memory.shape is None else hf.form_of(memory)
    return {
        "model": memory.kind,
        "summary": repr(memory),
        "patterns": len(memory),
        "shape": memory.shape,
        "values": form.values,
        "size": form.size,
        "threshold": form.threshold,
        "columns": form.columns,
        "unstable": memory.unstable().tolist() if 0 < len(memory) <= most_checked else None,
    }


def _worded(fact: object) -> str:
    if isinstance(fact, list | tuple):
        more = f", and {len(fact) - 10:,} more" if len(fact) > 10 else ""
        return ", ".join(map(_worded, fact[:10])) + more or "none"
    return f"{fact:g}" if isinstance(fact, float) else str(fact)
