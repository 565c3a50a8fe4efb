"""Searches through a table of real patterns, a block at a time."""

from functools import partial
from typing import NamedTuple

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels import entmax, products, ranking, screening, softmax
from hopfield.memories.partials import Blend, Hits, Leaders
from hopfield.memories.similarities import Similarity
from hopfield.memories.table import Table

_BATCH, _BLOCK_SCORES = 132, 2**18  # So many scores stay in the cache between their two products.
_SCREEN_CUES = 12  # Scoring so many cues exactly costs what building a screen does.
_SMALL = 2**16  # Terms that take less time than rounding the cues for a screen.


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
    return 1 + table.rows[0].nbytes / 300, {"block": _block(len(query.cues)), "batch": _BATCH}


def _block(cues: int) -> int:
    return _BLOCK_SCORES // min(cues, _BATCH) // 64 * 64


def leaders(table: Table, query: Query) -> Leaders:
    """The best patterns for each cue."""
    small = len(query.cues) * table.rows.size < _SMALL
    if query.screened and (small or table.count_cues(len(query.cues)) < _SCREEN_CUES):
        return table.leaders(
            len(query.cues),
            5 + table.rows.shape[1] / 8,
            lambda group, block, *best: screening.rank_exactly(
                table.rows, block, query.cues[group], query.similarity.screen, *best
            ),
        )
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
    tiles = partial(table.layout, _by_entry)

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

    def floors(scores: Array, starts: Array) -> Array:
        best, threshold = entmax.thresholds(scores, starts, beta, power)
        # Rounded down, so that the best pattern counts however large β is.
        floor = (best + threshold * (power / beta)).astype(scores.dtype)
        return np.asarray(np.nextafter(floor, -np.inf))

    def part(group: slice, block: slice, found: Hits | None) -> Hits:
        scores = _scores(table, query.part(group), block)
        floor = floors(scores.ravel(), np.arange(len(scores) + 1) * scores.shape[1])
        if found is None:
            return Hits.where(scores >= floor[:, None], scores, block.start)
        floor = np.maximum(floor, floors(found.score, found.starts(len(scores))))
        found = found.select(found.score >= floor[found.cue])
        return found.merge(Hits.where(scores >= floor[:, None], scores, block.start))

    cost, sizes = _plan(table, query)
    return table.scan(len(query.cues), cost, part, block=16 * sizes["block"], batch=_BATCH)


def weighted_sums(table: Table, weights: Hits, cues: int) -> Blend:
    """Each cue's sum of patterns times their `weights`, whose patterns must rise."""
    starts, (count, length) = weights.starts(cues), table.rows.shape
    tiles = partial(table.layout, _by_entry)

    def part(group: slice, block: slice, found: Blend | None) -> Blend:
        size, rows = group.stop - group.start, table.rows[block]
        matrix, counts = np.zeros((size, len(rows)), rows.dtype), np.empty(size, np.int64)
        entmax.scatter(
            weights.score, weights.index, starts[group.start :], block.start, matrix, counts
        )
        sums = Blend(np.zeros(size), np.zeros((size, 0)), np.zeros((size, length), rows.dtype))
        softmax.add_patterns(matrix, counts, rows, tiles, block.start, sums.weighted)
        return sums if found is None else found.merge(sums)

    cost = 1 + len(weights.cue) / (cues * count) * table.rows[0].nbytes / 100
    return table.scan(cues, cost, part, block=_block(cues), batch=_BATCH)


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
