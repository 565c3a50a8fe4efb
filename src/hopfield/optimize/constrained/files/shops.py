"""Job shops in the OR-Library's form: a line for each job, of machines and durations in turn."""

from pathlib import Path

from hopfield.optimize.constrained.jobshop import MAX_DURATION, MAX_OPERATIONS, JobShop
from hopfield.optimize.lines import Lines


def read_jobshop(path: Path) -> JobShop:
    """Read one job shop. Lines of words above the numbers are taken as its description."""
    lines = Lines(path, comments=("#", "++"))
    while lines.peek()[:1].isalpha():
        lines.text("a description")
    header = lines.numbers("the numbers of jobs and machines", 2)
    jobs = lines.whole(header[0], "the number of jobs", 1, MAX_OPERATIONS)
    count = lines.whole(header[1], "the number of machines", 1, MAX_OPERATIONS // jobs)
    table = lines.table(jobs, 2 * count, f"{count} pairs of a machine and a duration")
    first = int(table[:, ::2].min() == 1 and table[:, ::2].max() == count)
    machines = lines.whole_columns(table[:, ::2], "a machine", first, count - 1 + first)
    durations = lines.whole_columns(table[:, 1::2], "a duration", 0, MAX_DURATION)
    lines.end("the last job")
    return JobShop(machines - first, durations)
