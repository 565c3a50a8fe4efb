"""Recover the coefficients of a second-order system from its input and its noisy output."""

import numpy as np
from scipy import signal

from hopfield.optimize import analog

# y[t] = 1.5 y[t−1] − 0.7 y[t−2] + 1.0 u[t−1] + 0.5 u[t−2] + noise[t]
true, feedback = np.array([1.5, -0.7, 1.0, 0.5]), [1, -1.5, 0.7]
u, noise = np.random.default_rng(0).normal(size=(2, 2000))
y = signal.lfilter([0, 1.0, 0.5], feedback, u) + signal.lfilter([0.1], feedback, noise)

regressors = np.column_stack([y[1:-1], y[:-2], u[1:-1], u[:-2]])
found = analog.identify(regressors, y[2:])
print("true   ", true)
print("network", found.round(4))
print(
    f"differs from least squares by {abs(found - np.linalg.lstsq(regressors, y[2:])[0]).max():.0e}"
)
