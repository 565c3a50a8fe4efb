"""Plan a workshop's jobs, then fit exams into the fewest sittings. Writes timetable.png."""

from itertools import combinations

import numpy as np

from hopfield import optimize, plot

rng = np.random.default_rng(0)
machines = rng.permuted(np.tile(np.arange(6), (8, 1)), axis=1)
shop = optimize.JobShop(machines, durations=rng.integers(5, 40, machines.shape))
plan = optimize.solve(shop, seconds=0.2, seed=0)
print(f"8 jobs on 6 machines are done after {plan.value:.0f} minutes")

# Two exams clash if some student takes both.
students = [rng.choice(30, 3, replace=False) for _ in range(45)]
exams = optimize.Coloring({pair: 1 for taken in students for pair in combinations(taken, 2)})
sittings = optimize.solve(exams, seconds=0.2, seed=0)
print(f"{len(sittings.answer)} exams fit into {sittings.value:.0f} sittings")

figure = plot.new_figure((10, 3.8))
left, right = figure.subplots(1, 2, width_ratios=[3, 2])
plot.schedule(shop, plan.answer, left)
plot.coloring(exams, sittings.answer, right)
plot.save(figure, "timetable.png")
