import os

import pytest

import hopfield as hf

# Test matrices are small, and BLAS threads that wait for a busy core cost many times more.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture(scope="session")
def client():
    """A client of a real scheduler and two worker processes, on loopback."""
    with hf.dask.local_cluster(2) as client:
        yield client
