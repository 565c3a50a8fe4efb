"""Cut a random graph by every method, and draw how fast each one converges."""

import numpy as np
from scipy import sparse

from hopfield import optimize, plot

NODES, DEGREE = 3000, 8

ends = np.random.default_rng(0).integers(NODES, size=(2, NODES * DEGREE // 2))
graph = sparse.csr_array((np.ones(ends.shape[1]), ends), shape=(NODES, NODES))
problem = optimize.MaxCut(graph + graph.T)

axes = plot.new_axes()
for method in problem.methods:
    solution = optimize.solve(problem, method=method, seconds=0.2, seed=0)
    print(f"{method:12} {solution.value:,.0f}")
    plot.convergence(problem, solution, axes)
axes.legend()
axes.set_title(f"Max-Cut of {NODES:,} nodes")
plot.save(axes, "max_cut.png")
