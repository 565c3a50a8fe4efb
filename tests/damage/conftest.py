import pytest
import scipy.linalg  # noqa: F401  Its BLAS must be loaded to be limited.
from threadpoolctl import threadpool_limits


@pytest.fixture(autouse=True, scope="module")
def one_blas_thread():
    """These matrices are small, and BLAS threads that wait for a busy core cost many times more."""
    with threadpool_limits(1, "blas"):
        yield
