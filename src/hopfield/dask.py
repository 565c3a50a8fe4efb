"""Sharded memories, sweeps and searches on a Dask cluster."""

import asyncio
import logging
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from hopfield.arguments import positive, whole_number
from hopfield.errors import needs_extra
from hopfield.kernels.threads import thread_count
from hopfield.memories.shards.memory import ShardedMemory

with needs_extra("dask"):
    from distributed import Client, LocalCluster, Security, comm

__all__ = ["ShardedMemory", "connect", "local_cluster"]

MAX_WORKERS = 1024


@contextmanager
def local_cluster(workers: int) -> Iterator[Client]:
    """Start worker processes that share this machine's cores, and yield a client for them.

    Everything listens on the loopback interface only.
    """
    if whole_number("workers", workers) > MAX_WORKERS:
        raise ValueError(f"workers is {workers}; expected at most {MAX_WORKERS}")
    with (
        LocalCluster(
            n_workers=workers,
            # Kernels run on one thread in each task, since Dask sets OMP_NUM_THREADS=1.
            threads_per_worker=max(thread_count() // workers, 1),
            host="127.0.0.1",
            # The scheduler's web server binds every interface unless given its own address.
            dashboard_address="127.0.0.1:0",
            worker_dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            silence_logs=logging.CRITICAL,
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@contextmanager
def connect(address: str, seconds: float = 5) -> Iterator[Client]:
    """Yield a client for the scheduler at `address`, if it and a worker answer within `seconds`."""
    seconds = positive("seconds", seconds)
    try:
        with ThreadPoolExecutor(1) as apart:  # A notebook's thread already runs an event loop.
            apart.submit(asyncio.run, asyncio.wait_for(_greet(address), seconds)).result()
    except OSError as error:
        raise ConnectionError(f"no Dask scheduler answers at {address}") from error
    except ValueError as error:
        raise ValueError(f"the scheduler's address is {address!r}; expected HOST:PORT") from error
    with Client(address, set_as_default=False) as client:
        try:
            client.wait_for_workers(1, timeout=seconds)
        except TimeoutError as error:
            raise ConnectionError(f"the Dask scheduler at {address} has no workers") from error
        yield client


async def _greet(address: str) -> None:
    """Dask's own timeout does not cover a port that accepts a connection and then stays silent."""
    connection = await comm.connect(address, **Security().get_connection_args("client"))
    await connection.close()
