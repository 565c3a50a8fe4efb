"""`hopfield solve`."""

from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Annotated

import typer

import hopfield as hf
from hopfield.cli.cluster import Scheduler, Workers, dask_client, executor_of
from hopfield.cli.options import Force, Json, Seed, check_outputs
from hopfield.cli.printing import note, print_json, print_table, say
from hopfield.optimize.reading import READERS

if TYPE_CHECKING:
    from hopfield.optimize import Problem, Solution

# What draws the answer beside the convergence, for the kinds that have a picture.
# Each is called as `draw(problem, answer, axes)`.
DRAWINGS = {
    "maxcut": "hopfield.plot.searches:spins",
    "qubo": "hopfield.plot.searches:spins",
    "ising": "hopfield.plot.searches:spins",
    "tsp": "hopfield.plot.answers:tour",
    "qap": "hopfield.plot.answers:assignment",
    "jobshop": "hopfield.plot.answers:schedule",
    "coloring": "hopfield.plot.answers:coloring",
    "channels": "hopfield.plot.answers:channels",
}


def solve(
    kind: Annotated[str, typer.Argument(metavar="KIND", help=f"One of {', '.join(READERS)}.")],
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The problem.")],
    seconds: Annotated[float | None, typer.Option(help="The time limit.")] = None,
    sweeps: Annotated[
        int | None, typer.Option(help="Do runs of this length, for a repeatable answer.")
    ] = None,
    target: Annotated[float | None, typer.Option(help="Stop at a value this good.")] = None,
    method: Annotated[str | None, typer.Option(help="Another method than the default.")] = None,
    seed: Seed = 0,
    json: Json = False,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the convergence and the answer.")
    ] = None,
    scheduler: Scheduler = None,
    workers: Workers = None,
    force: Force = False,
) -> None:
    """Solve an optimization problem from a file.

    With no limit, the search ends when it stops improving, or after 10 seconds. Ctrl-C prints the
    best answer so far. Answers count from 0. The exit status is 1 if none was feasible.
    """
    check_outputs([plot], force)
    if plot:
        hf.plot.check_format(plot)
    kind = kind.lower()
    problem = hf.optimize.read(file, kind)
    with dask_client(scheduler, workers) as client:
        solution = hf.optimize.solve(
            problem,
            method=method,
            seconds=seconds,
            sweeps=sweeps,
            target=target,
            seed=seed,
            # With --sweeps the number of searches is fixed, so that the answer is too.
            searches=None if client is None or sweeps else sum(client.nthreads().values()),
            executor=executor_of(client),
        )
    try:
        (_print_json if json else _print_text)(problem, solution)
    finally:  # A closed pipe must not cost the picture.
        if plot:
            _draw(problem, solution, DRAWINGS.get(kind) if solution.feasible else None, plot)
    if not solution.feasible:
        note("No answer that meets every constraint was found.")
        raise typer.Exit(1)


def _print_json(problem: "Problem", solution: "Solution") -> None:
    fields = ("answer", "value", "feasible", "method", "stopped", "seconds", "sweeps")
    print_json({name: getattr(solution, name) for name in fields} | {"labels": problem.labels})


def _print_text(problem: "Problem", solution: "Solution") -> None:
    print_table(
        [
            (problem.objective, f"{solution.value:.15g}"),
            ("feasible", "yes" if solution.feasible else "no"),
            ("method", solution.method),
            ("stopped", f"{solution.stopped} ({solution.seconds:.3g} s)"),
        ]
    )
    if problem.labels is not None and problem.ordered and solution.feasible:
        say(f"order: {', '.join(str(problem.labels[node]) for node in solution.answer)}")
    elif problem.labels is not None:
        say(f"labels: {', '.join(map(str, problem.labels))}")
    say("answer:")
    for row in solution.answer if solution.answer.ndim > 1 else [solution.answer]:
        say(" ".join(f"{entry:.15g}" for entry in row.tolist()))


def _draw(problem: "Problem", solution: "Solution", drawing: str | None, path: Path) -> None:
    panels = 2 if drawing else 1
    figure = hf.plot.new_figure((5.5 * panels, 4.2))
    hf.plot.convergence(problem, solution, figure.add_subplot(1, panels, 1))
    if drawing:
        resolve_name(drawing)(problem, solution.answer, figure.add_subplot(1, panels, 2))
    hf.plot.save(figure, path)
