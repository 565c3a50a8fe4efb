"""Searches through a table of real patterns, a block at a time."""

from typing import NamedTuple

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels import products, ranking, screening, softmax
from hopfield.memories import sparse_weights
from hopfield.memories.partials import Blend, Hits, Leaders
from hopfield.memories.similarities import Similarity
from hopfield.memories.table import Table

_BATCH, _BLOCK_SCORES = 132, 2**18  # So many scores stay in the cache between their two products.


class Query(NamedTuple):
    """Cues, and how patterns are scored against them."""

    cues: Array
    known: Array | None
    similarity: Similarity

    def part(self, which: slice | Array) -> "Query":
        """The query for some of the cues."""
        return Query(
            self.cues[which], None if self.known is None else self.known[which], self.similarity
        )

    @property
    def screened(self) -> bool:
        """Whether its leaders come from 8-bit products, at a fraction of the cost of its scores."""
        fits = self.known is None and self.cues.shape[1] <= screening.MAX_LENGTH
        return screening.AVAILABLE and fits and self.similarity.screen is not None


def _by_pattern(rows: Array) -> Array:
    return products.tile(rows, rows.dtype)


def _by_entry(rows: Array) -> Array:
    tiles = np.zeros((-(-rows.shape[1] // products.LANES), len(rows), products.LANES), rows.dtype)
    for number, tile in enumerate(tiles):
        columns = rows[:, number * products.LANES : (number + 1) * products.LANES]
        tile[:, : columns.shape[1]] = columns
    return tiles


def _scores(table: Table, query: Query, block: slice) -> Array:
    tiles = table.layout(_by_pattern)[
        block.start // products.LANES : -(-block.stop // products.LANES)
    ]
    return query.similarity.scores(query.cues, query.known, tiles, block.stop - block.start)


def _plan(table: Table, query: Query) -> tuple[float, dict[str, int]]:
    """The cost of one score, and the sizes in which to go through them."""
    table.layout(_by_pattern)  # Built here once, rather than by every thread.
    block = _BLOCK_SCORES // min(len(query.cues), _BATCH) // 64 * 64
    return 1 + table.rows[0].nbytes / 300, {"block": block, "batch": _BATCH}


def leaders(table: Table, query: Query) -> Leaders:
    """The best patterns for each cue."""
    if query.screened:
        screen = table.layout(screening.Screen, query.similarity.screen)
        return table.leaders(
            len(query.cues),
            0.2 + table.rows.shape[1] / 400 + 10 * table.rows.shape[1] / len(table),
            lambda group, block, *best: screen.rank(block, query.cues[group], *best),
        )

    def rank(group: slice, block: slice, index: Array, score: Array) -> None:
        ranking.rank(
            _scores(table, query.part(group), block), block.start, table.rows, index, score
        )

    cost, sizes = _plan(table, query)
    return table.leaders(len(query.cues), cost, rank, **sizes)


def softmax_sums(table: Table, query: Query, beta: float, reach: float, states: bool) -> Blend:
    """The sums of exp(β·score), and with `states` of the patterns times that.

    Terms more than `reach` below the running maximum are left out.
    """
    length = table.rows.shape[1] if states else 0
    tiles = table.layout(_by_entry) if states else table.rows

    def part(group: slice, block: slice, found: Blend | None) -> Blend:
        weights = _scores(table, query.part(group), block)
        top = np.full(len(weights), -np.inf) if found is None else found.top.copy()
        weights, totals, counts = softmax.exponentiate(weights, beta, reach, top)
        weighted = np.zeros((len(weights), length), weights.dtype)
        if states:
            softmax.add_patterns(weights, counts, table.rows[block], tiles, block.start, weighted)
        sums = Blend(top, totals[:, None], weighted)
        return sums if found is None else found.merge(sums)

    cost, sizes = _plan(table, query)
    return table.scan(len(query.cues), cost * (1 + states), part, **sizes)


def sparse_support(table: Table, query: Query, beta: float, power: int) -> Hits:
    """The patterns that have weight under an entmax. More patterns can only take it away."""

    def part(group: slice, block: slice, found: Hits | None) -> Hits:
        scores = _scores(table, query.part(group), block)
        floor = scores.max(axis=1) - power / beta
        if found is not None:
            best, threshold = sparse_weights.solve(found, len(scores), beta, power)[0].T
            floor = np.maximum(floor, best + threshold * (power / beta))
        hits = Hits.where(scores >= floor[:, None], scores, block.start)
        if found is not None and not hits.cue.size:
            return found
        hits = hits if found is None else found.merge(hits)
        return hits.select(sparse_weights.solve(hits, len(scores), beta, power)[1] > 0)

    cost, sizes = _plan(table, query)
    return table.scan(len(query.cues), cost, part, **sizes)


def best(table: Table, query: Query, count: int) -> Hits:
    """At least the `count` best patterns for each cue."""

    def part(group: slice, block: slice, found: Hits | None) -> Hits:
        scores = _scores(table, query.part(group), block)
        place = max(scores.shape[1] - count, 0)
        floor = np.partition(scores, place, axis=1)[:, place, None]
        hits = Hits.where(scores >= floor, scores, block.start)
        return keep_best(hits if found is None else found.merge(hits), count)

    cost, sizes = _plan(table, query)
    return table.scan(len(query.cues), cost, part, **sizes)


def keep_best(hits: Hits, count: int) -> Hits:
    """The `count` best hits of each cue, in order of cue, score and index."""
    hits = hits.select(np.lexsort((hits.index, -hits.score, hits.cue)))
    return hits.select(np.arange(len(hits.cue)) - np.searchsorted(hits.cue, hits.cue) < count)
