"""`hopfield analyze capacity`, `noise` and `phases`."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

import hopfield as hf
from hopfield.cli.cluster import Scheduler, Workers, dask_client, executor_of
from hopfield.cli.options import Force, Header, Json, Labels, Seed, Size, only_given, parse_size
from hopfield.cli.printing import count, note, say
from hopfield.cli.reports import Csv, Plot, Update, check_reports, report
from hopfield.cli.storing import Threshold, new_memory

_HEBB_NEURONS, _OTHER_NEURONS = 500, 100  # Other memories learn slowly, or hold far more.
_MOST_VALUES = 10_000
_PROBING_NOISE = 0.1


def _grid(help: str) -> Any:
    return typer.Option(metavar="LIST", help=f"{help} Written A,B,C or FIRST:LAST:COUNT.")


Loads = Annotated[str | None, _grid("Patterns per neuron; by default, to past the collapse.")]
Overlap = Annotated[
    float, typer.Option(help="A cue succeeds if it ends with this overlap or more.")
]
Trials = Annotated[int, typer.Option(min=1, help="Memories at each load.")]
Cues = Annotated[int, typer.Option(min=1, help="Cue at most this many patterns of each memory.")]


def _sweep(
    name: str,
    arguments: dict[str, Any],
    *,
    model: Annotated[
        str, typer.Option(metavar="NAME", help="As for store; auto is Hebb's network.")
    ] = "auto",
    rule: Annotated[str | None, typer.Option(metavar="NAME", help="As for store.")] = None,
    degree: Annotated[int | None, typer.Option(help="As for store.")] = None,
    beta: Annotated[float | None, typer.Option(help="As for store.")] = None,
    similarity: Annotated[str | None, typer.Option(metavar="NAME", help="As for store.")] = None,
    phases: Annotated[
        int | None, typer.Option(help="Measure a phasor network with so many phases.")
    ] = None,
    neurons: Annotated[
        int | None,
        typer.Option(
            min=1, help=f"By default {_HEBB_NEURONS} for Hebb's rule, otherwise {_OTHER_NEURONS}."
        ),
    ] = None,
    patterns: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Draw patterns from this file or folder. Repeatable."),
    ] = None,
    size: Size = None,
    threshold: Threshold = None,
    header: Header = None,
    labels: Labels = None,
    seed: Seed = 0,
    plot: Plot = None,
    csv: Csv = None,
    json: Json = False,
    scheduler: Scheduler = None,
    workers: Workers = None,
    force: Force = False,
) -> None:
    """Run the function of `hf.analysis` that has this name, and draw with that of `hf.plot`."""
    check_reports(csv, plot, force)
    settings = only_given(rule=rule, degree=degree, beta=beta, similarity=similarity)
    memory = _empty_memory(model, phases, settings)
    pool = None
    if patterns:
        from hopfield.files import refuse_grays

        pool = hf.read_patterns(
            patterns, size=parse_size(size), threshold=threshold, header=header, labels=labels
        )
        if isinstance(memory, hf.Hopfield | hf.DenseMemory):
            refuse_grays(pool, "measure")
    elif (size, threshold, header, labels) != (None,) * 4:
        raise ValueError("--size, --threshold, --header and --labels say how to read --patterns")
    elif neurons is None:
        hebb = isinstance(memory, hf.Hopfield) and isinstance(memory.rule, hf.rules.Hebb)
        neurons = _HEBB_NEURONS if hebb else _OTHER_NEURONS
    if name == "capacity" and "noise" not in arguments and hf.analysis.holds_anything(memory):
        arguments["noise"] = _PROBING_NOISE
    with dask_client(scheduler, workers) as client:
        table = getattr(hf.analysis, name)(
            memory, neurons, patterns=pool, seed=seed, executor=executor_of(client), **arguments
        )
    try:
        report(table, csv, json)
    finally:  # A closed pipe must not cost the picture.
        if plot:
            hf.plot.save(getattr(hf.plot, name)(table), plot)
    if name == "capacity" and arguments.get("noise"):
        note(f"The cues had {100 * arguments['noise']:g}% noise; --noise changes that")
    if name == "robustness":
        held = round(table.settings["load"] * table.settings["neurons"])
        note(f"Each memory held {count(held, 'pattern')}; --load changes that")
    for line in [] if json else hf.analysis.predict(table):
        if line.y is None:
            say(f"The limit in theory is {line.x:.4g} ({line.label})")
    if name == "capacity" and table["success"].min() > 0.5:
        note("Most cues were recalled at every load; try higher --loads or more --noise")


def _empty_memory(model: str, phases: int | None, settings: dict[str, Any]) -> "hf.Memory":
    if phases is None:
        memory = new_memory(model, settings)
        return hf.Hopfield("hebb") if memory is None else memory
    if model not in ("auto", "phasor") or settings.keys() - {"rule"}:
        raise ValueError("--phases chooses a phasor network, whose only other setting is --rule")
    return hf.PhasorHopfield(phases, **settings)


def _command(name: str) -> Callable[[Callable[..., dict[str, Any]]], Callable[..., None]]:
    """Make a command of a function from a sweep's own options to its arguments.

    The command takes the options of `_sweep` as well.
    """

    def decorate(read: Callable[..., dict[str, Any]]) -> Callable[..., None]:
        own = inspect.signature(read).parameters
        parameters = [*own.values(), *list(inspect.signature(_sweep).parameters.values())[2:]]

        def command(**given: Any) -> None:
            _sweep(name, read(**{key: given.pop(key) for key in own}), **given)

        vars(command)["__signature__"] = inspect.Signature(parameters)
        command.__annotations__ = {each.name: each.annotation for each in parameters}
        command.__doc__ = read.__doc__
        return command

    return decorate


@_command("capacity")
def capacity(
    loads: Loads = None,
    noise: Annotated[
        float | None,
        typer.Option(
            help="The share of each cue that is flipped. By default 0, but "
            f"{_PROBING_NOISE} for ridge and projection, which keep clean cues at any load."
        ),
    ] = None,
    overlap: Overlap = 0.9,
    trials: Trials = 10,
    cues: Cues = 256,
    update: Update = None,
) -> dict[str, Any]:
    """Measure recall against the load."""
    own = {"loads": _numbers("--loads", loads), "noise": noise}
    return only_given(**own, overlap=overlap, trials=trials, cues=cues, update=update)


@_command("robustness")
def noise(
    noises: Annotated[str, _grid("Shares of each cue that are flipped.")] = "0:0.5:11",
    load: Annotated[
        float | None,
        typer.Option(help="Patterns per neuron. By default 0.1, but all of --patterns up to 100."),
    ] = None,
    overlap: Overlap = 0.9,
    trials: Trials = 10,
    cues: Cues = 256,
    update: Update = None,
) -> dict[str, Any]:
    """Measure recall against the noise in the cues."""
    own = {"noises": _numbers("--noises", noises), "load": load}
    return only_given(**own, overlap=overlap, trials=trials, cues=cues, update=update)


@_command("phase_diagram")
def phases(
    loads: Loads = None,
    temperatures: Annotated[str | None, _grid("By default, 0 to 1.4 for Hebb's rule.")] = None,
    sweeps: Annotated[int, typer.Option(min=1, help="Sweeps at each temperature.")] = 100,
    overlap: Overlap = 0.5,
    trials: Trials = 4,
    cues: Cues = 16,
) -> dict[str, Any]:
    """Map recall against load and temperature."""
    own = {"loads": _numbers("--loads", loads), "sweeps": sweeps}
    own["temperatures"] = _numbers("--temperatures", temperatures)
    return only_given(**own, overlap=overlap, trials=trials, cues=cues)


def _numbers(option: str, text: str | None) -> Any:
    if text is None:
        return None
    try:
        if ":" not in text:
            return [float(word) for word in text.split(",")]
        first, last, size = text.split(":")
        if 2 <= int(size) <= _MOST_VALUES:
            step = (float(last) - float(first)) / (int(size) - 1)
            return [round(float(first) + place * step, 12) for place in range(int(size))]
    except ValueError:
        pass
    raise ValueError(
        f"{option} is {text!r}; expected numbers such as 0.1,0.2,0.3, or FIRST:LAST:COUNT such as "
        f"0.1:0.3:3, with a count from 2 to {_MOST_VALUES:,}"
    )
