"""`hopfield info`."""

from typing import Annotated, Any

import typer

import hopfield as hf
from hopfield.cli.options import Json, MemoryFile, Seed
from hopfield.cli.printing import count, print_json, print_table, say

_LISTED = 30
_NAMED = 5


def info(
    memory_file: MemoryFile,
    list_all: Annotated[
        bool, typer.Option("--list", help=f"List every pattern, not just the first {_LISTED}.")
    ] = False,
    check: Annotated[
        bool, typer.Option("--check", help="Examine every pattern, even of a huge memory.")
    ] = False,
    brief: Annotated[bool, typer.Option("--brief", help="Leave out the diagnosis.")] = False,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Describe a memory file, diagnose it, and list its patterns."""
    if check and brief:
        raise ValueError("--check asks for a full diagnosis and --brief for none; give only one")
    memory, diagnosis = hf.memories.load_memory(memory_file), None
    facts, labels = _facts(memory), memory.labels
    if len(memory) and not brief:
        diagnosis = hf.analysis.diagnose(memory, examine=len(memory) if check else None, seed=seed)
    if json:
        print_json({**facts, **_figures(diagnosis), "labels": labels})
        return
    rows = [(name, _worded(fact)) for name, fact in facts.items() if fact is not None]
    print_table(rows + (_findings(diagnosis, labels) if diagnosis else []))
    if any(label is not None for label in labels):
        shown = labels if list_all else labels[:_LISTED]
        say("")
        print_table(
            [("index", "label"), *enumerate("" if name is None else name for name in shown)]
        )
        if len(shown) < len(memory):
            say(f"and {len(memory) - len(shown):,} more; --list shows them all")


def _facts(memory: "hf.Memory") -> dict[str, Any]:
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
        "damage": _damage(memory),
    }


def _damage(memory: "hf.Memory") -> str | None:
    if len(memory) or not isinstance(memory, hf.Hopfield) or not hf.damage.awaits_repair(memory):
        return None
    return f"{count(len(hf.damage.killed(memory)), 'dead neuron')}; its repair is not finished"


def _figures(diagnosis: "hf.analysis.Diagnosis | None") -> dict[str, Any]:
    if diagnosis is None:
        return {"examined": 0, "unstable": None}
    figures = {
        name: value.rows() if isinstance(value, hf.analysis.Columns) else value
        for name, value in vars(diagnosis).items()
    }
    return figures | {"examined": len(diagnosis.examined)}


def _findings(diagnosis: "hf.analysis.Diagnosis", labels: list[Any]) -> list[tuple[str, str]]:
    def name(index: int) -> str:
        return f"#{index}" if labels[index] is None else f"#{index} ({labels[index]})"

    rows, recall, radii = [], diagnosis.recall, diagnosis.radii
    if len(diagnosis.examined) < len(labels):
        rows.append(("examined", f"a sample of {len(diagnosis.examined):,}; --check takes all"))
    rows.append(("unstable", _worded(list(map(name, diagnosis.unstable.tolist())), _NAMED)))
    pairs = [
        f"{name(pair['first'])} and {name(pair['second'])} at {pair['overlap']:.3g}"
        for pair in diagnosis.confusable.rows()
    ]
    rows.append(("confusable", _worded(pairs, _NAMED // 2)))
    shares = [f"{row['success']:.0%} at {row['noise']:.0%}" for row in recall.rows()]
    rows.append(("recalled", f"{', '.join(shares)} noise ({recall['cues'][0]} cues each)"))
    if flips := radii["radius"].tolist():
        smallest = f"{count(flips[0], 'flip')} for {name(radii['index'][0])}"
        among = f"median {flips[len(flips) // 2]:,} of {count(len(flips), 'pattern')}"
        rows.append(("basins", f"smallest {smallest}; {among}"))
    return rows + [("advice", sentence) for sentence in diagnosis.advice]


def _worded(fact: object, most: int = 10) -> str:
    if isinstance(fact, list | tuple):
        more = f", and {len(fact) - most:,} more" if len(fact) > most else ""
        return ", ".join(map(_worded, fact[:most])) + more or "none"
    return f"{fact:g}" if isinstance(fact, float) else str(fact)
