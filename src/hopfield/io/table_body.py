"""The rest of a long table of numbers, read straight from its bytes."""

from itertools import accumulate, pairwise

import numpy as np

from hopfield import progress
from hopfield.arguments import MAX_ALLOCATION, Array
from hopfield.kernels.threads import spread

_BLOCK_BYTES = 2**19


def read_body(content: bytes, start: int, head: Array, delimiter: str, mark: str) -> Array | None:
    """Return the rows `head` followed by those of `content[start:]`, or None unless all are plain.

    A row is plain if it is as wide as `head`, is not blank, and `read_decimals` can read it.
    """
    from hopfield.kernels.decimals import read_encoded

    stop = len(content) - 64 + len(content[-64:].rstrip(b"\r\n"))
    cuts = [start - 1]
    while (cut := content.find(b"\n", cuts[-1] + _BLOCK_BYTES, stop)) > 0:
        cuts.append(cut)
    spans = [slice(before + 1, after) for before, after in pairwise([*cuts, stop])]
    text = np.frombuffer(content, np.uint8)
    counts = spread(lambda span: int(np.count_nonzero(text[span] == ord("\n"))) + 1, spans)
    firsts, width = list(accumulate(counts, initial=len(head))), head.shape[1]
    if firsts[-1] * width > min(len(content), MAX_ALLOCATION // 8):
        return None
    values = np.empty((firsts[-1], width))
    values[: len(head)] = head

    def read(block: int) -> bool:
        lines, rows = content[spans[block]], values[firsts[block] : firsts[block + 1]]
        if b"\r" in lines:
            lines = lines.replace(b"\r\n", b"\n").removesuffix(b"\r")
        left = read_encoded(lines, delimiter * len(rows), mark, np.arange(width), rows)
        advance(1)
        return not len(left) and not np.isnan(rows[np.isnan(rows[:, 0])]).all(axis=1).any()

    with progress.task("Reading a table", len(spans)) as advance:
        return values if read(0) and all(spread(read, range(1, len(spans)))) else None
