"""Searches through a table of two-valued patterns."""

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels import dense, hamming
from hopfield.kernels.bits import WORD
from hopfield.memories.partials import Blend, Hits, Leaders
from hopfield.memories.table import Table

_BLOCK, _BATCH = 4096, 48  # The overlaps of so many patterns and cues stay in the cache.


def leaders(table: Table, cues: Array, known: Array | None) -> Leaders:
    """The nearest patterns over the known entries, scored by minus their Hamming distance."""
    tiles = table.layout(hamming.tile)

    def rank(group: slice, block: slice, index: Array, score: Array) -> None:
        mask = None if known is None else known[group]
        hamming.rank(tiles, table.rows, block, cues[group], mask, index, score)

    return table.leaders(len(cues), hamming.cost(tiles) + 10 / len(table), rank)


def _overlaps(table: Table, block: slice, cues: Array, length: int, known: Array | None) -> Array:
    tiles = table.layout(hamming.tile)[block.start // hamming.TILE : -(-block.stop // hamming.TILE)]
    return hamming.overlaps(tiles, cues, length, known)


def within(table: Table, states: Array, length: int, least: Array) -> Hits:
    """The patterns whose overlap with each state is at least its `least`."""

    def part(group: slice, block: slice, found: Hits | None) -> Hits:
        overlaps = _overlaps(table, block, states[group], length, None)[
            :, : block.stop - block.start
        ]
        hits = Hits.where(overlaps >= least[group, None].astype(np.int32), overlaps, block.start)
        return hits if found is None else found.merge(hits)

    cost = 0.2 + hamming.cost(table.layout(hamming.tile))
    return table.scan(len(states), cost, part, block=4 * _BLOCK, batch=_BATCH)


def tally(
    table: Table,
    states: Array,
    length: int,
    known: Array | None,
    logs: Array,
    signs: Array,
    reach: int,
    votes: bool,
) -> Blend:
    """Sum a function of the overlaps over all patterns; see `kernels.dense.tally`."""
    width = table.rows.shape[1] * WORD if votes else 0

    def part(group: slice, block: slice, found: Blend | None) -> Blend:
        overlaps = _overlaps(
            table, block, states[group], length, None if known is None else known[group]
        )
        count = len(overlaps)
        sums = Blend(np.empty(count), np.zeros((count, 3)), np.zeros((count, width)))
        dense.tally(overlaps, table.rows[block], logs, signs, reach, *vars(sums).values())
        return sums if found is None else found.merge(sums)

    return table.scan(len(states), 2 + width / 100, part, block=4 * _BLOCK, batch=_BATCH)
