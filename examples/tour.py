"""One travelling salesman, three networks. Writes tour.png."""

import numpy as np

from hopfield import optimize, plot

problem = optimize.Tsp.from_points(np.random.default_rng(0).random((40, 2)))
figure = plot.new_figure((10, 3.4))
for method, axes in zip(problem.methods, figure.subplots(1, 3), strict=True):
    solution = optimize.solve(problem, method=method, sweeps=600, seed=0)
    print(f"{method}: {solution.value:.3f}")
    if solution.feasible:
        plot.tour(problem, solution.answer, axes).set_title(f"{method}: {solution.value:.2f}")
plot.save(figure, "tour.png")
