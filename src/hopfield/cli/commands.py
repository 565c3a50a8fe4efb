"""The table of commands, in the order of `--help`.

Each entry names a function, or a `typer.Typer` for a family of commands. `--help` imports every
module here, so they reach the library through `import hopfield as hf`, which loads on first use.
"""

COMMANDS: dict[str, str] = {
    # "name": "hopfield.cli.module:function",
}
