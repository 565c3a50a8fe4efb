import pytest

import hopfield as hf


@pytest.fixture(scope="session")
def client():
    """A client of a real scheduler and two worker processes, on loopback."""
    with hf.dask.local_cluster(2) as client:
        yield client
