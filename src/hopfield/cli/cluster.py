"""`--scheduler` and `--workers`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import typer

import hopfield as hf

Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Work on the Dask cluster at this address.")
]
Workers = Annotated[
    int | None, typer.Option(metavar="N", min=1, help="Work on N local Dask processes.")
]


@contextmanager
def dask_client(scheduler: str | None, workers: int | None) -> Iterator[Any]:
    """Yield the client that the options ask for, or None."""
    if scheduler is not None and workers is not None:
        raise ValueError("--scheduler joins a cluster and --workers starts one; give only one")
    if scheduler is not None:
        with hf.dask.connect(scheduler) as client:
            yield client
    elif workers is not None:
        with hf.dask.local_cluster(workers) as client:
            yield client
    else:
        yield None


def executor_of(client: Any) -> Any:
    """An executor on which equal calls stay separate tasks, or None without a client."""
    return None if client is None else client.get_executor(pure=False)
