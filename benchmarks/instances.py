"""Max-Cut and QUBO instances for the annealer's groups: public files, and generated graphs."""

import csv
from functools import cache

import numpy as np
from scipy import sparse

from hopfield import optimize

KINDS = {
    "gset": "maxcut",
    "orlib-bqp": "qubo",
    "tsplib": "tsp",
    "qaplib": "qap",
    "jobshop": "jobshop",
    "dimacs": "coloring",
}


@cache
def public(data, name):
    """A problem and its record, as listed in the data folder's best_known.csv."""
    with (data / "best_known.csv").open() as file:
        row = next(row for row in csv.DictReader(file) if row["instance"] == name)
    return optimize.read(data / row["file"], KINDS[row["family"]]), float(row["best_known"])


def lattice(side, dimensions):
    """A periodic lattice with ±1 weights."""
    sites = np.arange(side**dimensions).reshape([side] * dimensions)
    others = [np.roll(sites, 1, axis).ravel() for axis in range(dimensions)]
    ends = np.tile(sites.ravel(), dimensions), np.concatenate(others)
    return sparse.coo_array((_signs(len(ends[0])), ends))


def random_graph(size, degree):
    """A graph with ±1 weights and this mean degree."""
    ends = np.random.default_rng(1).integers(size, size=(2, size * degree))
    graph = sparse.triu(sparse.csr_array((np.ones(ends.shape[1]), ends), shape=(size, size)), 1)
    graph.data = _signs(graph.nnz)
    return graph


def complete_graph(size):
    """The upper triangle of a complete graph with ±1 weights."""
    return np.triu(_signs((size, size)), 1)


def _signs(shape):
    return np.random.default_rng(0).choice([-1.0, 1.0], shape)
