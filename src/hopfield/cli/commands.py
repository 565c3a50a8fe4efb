"""The table of commands, in the order of `--help`.

Each entry names a function, or a `typer.Typer` for a family of commands. `--help` imports every
module here, so they reach the library through `import hopfield as hf`, which loads on first use.
"""

COMMANDS: dict[str, str] = {
    "demo": "hopfield.cli.demo:demo",
    "store": "hopfield.cli.storing:store",
    "add": "hopfield.cli.storing:add",
    "forget": "hopfield.cli.storing:forget",
    "info": "hopfield.cli.info:info",
    "corrupt": "hopfield.cli.corrupt:corrupt",
    "recall": "hopfield.cli.recall:recall",
    "kill": "hopfield.cli.damage:kill",
    "repair": "hopfield.cli.damage:repair",
    "analyze": "hopfield.cli.analyze:analyze",
    "solve": "hopfield.cli.solve:solve",
}
