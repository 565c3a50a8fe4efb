"""The tables of `hopfield analyze`: their options, and their printing and saving."""

from pathlib import Path
from typing import Annotated

import typer

import hopfield as hf
from hopfield.cli.options import check_outputs
from hopfield.cli.printing import print_json, print_table, say

Csv = Annotated[Path | None, typer.Option(metavar="FILE", help="Write the whole table as CSV.")]
Plot = Annotated[Path | None, typer.Option(metavar="FILE", help="Draw it, as PNG, SVG or PDF.")]
Update = Annotated[str | None, typer.Option(metavar="NAME", help="async, sync or random.")]


def check_reports(csv: Path | None, plot: Path | None, force: bool) -> None:
    """Refuse, before any work, outputs that could not be written."""
    check_outputs([csv, plot], force)
    if plot:
        hf.plot.check_format(plot)


def report(
    table: "hf.analysis.Columns", csv: Path | None, json: bool, most: int | None = None
) -> None:
    """Save a table if asked, and print it: whole as JSON, or its first `most` rows as text."""
    if csv:
        table.to_csv(csv)
    if json:
        print_json(table.rows())
        return
    # The name says the same as these two.
    shown = {name: column for name, column in table.items() if name not in ("parts", "signs")}
    cells = hf.analysis.Columns(shown).cells(most)
    print_table(cells)
    if hidden := len(shown[cells[0][0]]) - len(cells) + 1:
        say(f"and {hidden:,} more; --csv and --json give them all")
