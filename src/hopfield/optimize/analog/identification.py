"""Identification of a linear system by a network of graded neurons."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.integrate import solve_ivp

from hopfield.arguments import Array, check_allocation, positive
from hopfield.optimize.matrices import real_array

WORST_CONDITION = 1e12
SETTLING = 1e4  # How long the circuit runs, in its slowest time constants.


def identify(regressors: ArrayLike, outputs: ArrayLike, limit: float | None = None) -> Array:
    """Find the coefficients c for which `regressors @ c` is nearest to `outputs`.

    Each coefficient is a neuron's output, c = limit · tanh x, and dx/dt = Wc + I with
    W = −Φ'Φ/n and I = Φ'y/n. There is no leak, which would pull the estimate toward zero.

    Args:
        regressors: Φ, of shape (samples, coefficients): past inputs and outputs, for example.
        outputs: y, of shape (samples,).
        limit: Where the neurons saturate: the fit is the best with no coefficient beyond ±limit.
            By default it is out of the way, and the fit is that of least squares.

    Returns:
        Shape (coefficients,).
    """
    columns, target = real_array("regressors", regressors), real_array("outputs", outputs)
    if columns.ndim != 2 or target.shape != columns.shape[:1] or not columns.size:
        raise ValueError(
            f"regressors has shape {columns.shape} and outputs {target.shape}; "
            "expected (samples, coefficients) and (samples,)"
        )
    check_allocation("the weights", 8 * columns.shape[1] ** 2)
    # Signals of equal power give every neuron the same time constant.
    sizes, size = np.linalg.norm(columns, axis=0), np.linalg.norm(target) or 1.0
    columns = columns / np.where(sizes > 0, sizes, 1)
    weights, currents = -columns.T @ columns, columns.T @ target / size
    slowest, fastest = np.linalg.eigvalsh(-weights)[[0, -1]]
    if slowest <= fastest / WORST_CONDITION:
        raise ValueError(
            "the columns of regressors depend on each other, so the coefficients cannot be told "
            "apart; drop a column, or drive the system with a richer input"
        )
    reach = np.full(len(sizes), 2 / np.sqrt(slowest))  # Twice what any coefficient can be.
    if limit is not None:
        reach = np.minimum(reach, positive("limit", limit) * sizes / size)

    def velocity(time: float, inputs: Array) -> Array:
        return np.asarray(weights @ (reach * np.tanh(inputs / reach)) + currents)

    def jacobian(time: float, inputs: Array) -> Array:
        return np.asarray(weights * (1 - np.tanh(inputs / reach) ** 2))

    # The resting point is exact however coarsely the way there is followed.
    span, rest = (0, SETTLING / slowest), np.zeros(len(sizes))
    path = solve_ivp(velocity, span, rest, "BDF", jac=jacobian, rtol=1e-3, atol=1e-6 * reach)
    if not path.success:
        raise ValueError(f"the circuit did not settle: {path.message}")
    return np.asarray(reach * np.tanh(path.y[:, -1] / reach) * size / sizes)
