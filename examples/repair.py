"""Redraw the three figures of Novitsky (2012): a memory of 256 neurons recovers by retraining.

Writes repair.png.
"""

import argparse

import numpy as np

import hopfield as hf
from hopfield import analysis, damage

NEURONS = 256


class Experiment:
    """Random patterns in a projection memory that has lost some neurons."""

    def __init__(self, count, killed, random):
        self.patterns = random.choice([-1, 1], (count, NEURONS))
        self.memory = hf.Hopfield("projection").store(self.patterns)
        neurons = random.choice(NEURONS, killed, replace=False)
        self.hurt = damage.kill(self.memory, neurons)
        self.chosen = damage.choose_reminders(self.patterns, neurons)
        self.title = f"{count} patterns, {killed} killed"

    def retrained(self, shown):
        """The memory after so many reminders, with the tail that the paper shows."""
        return damage.repair(self.hurt, self.patterns[self.chosen[:shown]], "retrain", power=1)


def draw_spectra(axes, title, memories, shown):
    print(title)
    for name, memory in memories.items():
        values = analysis.spectrum(memory)
        ones, rest = values[values > 1 - 1e-9], values[(values > 1e-9) & (values <= 1 - 1e-9)]
        print(
            f"  {name}: rank {len(ones) + len(rest)}, {len(ones)} eigenvalues of 1, "
            f"the others up to {rest.max():.3f}"
        )
        axes.plot(np.arange(shown) + 1, values[:shown], label=name)
    axes.axhline(0.5, color="0.85", zorder=0)
    axes.set(title=title, xlabel="eigenvalue's place", ylabel="eigenvalue")
    axes.legend(loc="lower left", fontsize=7)


def draw_radii(axes, experiment, counts, trials):
    def radii(memory):
        return analysis.radius(memory, experiment.patterns, trials=trials, update="sync")

    reminded, others = [], []
    for shown in counts:
        found, seen = radii(experiment.retrained(shown)), experiment.chosen[:shown]
        reminded.append(found[seen].mean() if shown else np.nan)
        others.append(np.delete(found, seen).mean())
    before = radii(experiment.memory).mean()
    print(f"Radius: {before:.1f} before; then {reminded[-1]:.1f} reminded, {others[-1]:.1f} others")
    axes.axhline(before, color="0.5", linestyle="--", label="before the damage")
    axes.plot(counts, reminded, "o-", markersize=3, label="reminded patterns")
    axes.plot(counts, others, "o-", markersize=3, label="other patterns")
    axes.set(title=experiment.title, xlabel="reminders", ylabel="attractor radius")
    axes.legend(loc="center left", fontsize=7)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="few, rough radii")
    quick = parser.parse_args().quick
    random = np.random.default_rng(0)
    full, light = Experiment(120, 40, random), Experiment(40, 10, random)
    figure = hf.plot.new_figure((11, 3.4))
    first, second, third = figure.subplots(1, 3)

    stages = {f"{shown} reminders": full.retrained(shown) for shown in (0, 10, 30, 40)}
    draw_spectra(first, full.title, stages, 180)

    stages = {f"{shown} reminders": light.retrained(shown) for shown in (0, 5, 9, 10)}
    stages["then 20 new"] = light.retrained(10).store(random.choice([-1, 1], (20, NEURONS)))
    draw_spectra(second, light.title, stages, 80)

    counts = [0, 40] if quick else [0, 5, 10, 15, 20, 25, 30, 33, 36, 38, 39, 40]
    draw_radii(third, full, counts, trials=3 if quick else 40)
    hf.plot.save(figure, "repair.png")


if __name__ == "__main__":
    main()
