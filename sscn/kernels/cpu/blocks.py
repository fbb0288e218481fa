"""Cut a rule book by blocks of output rows, so that each task finds the pairs of the rows it owns."""

import numpy as np

from sscn.jit.compiler import Ints1, Rows1, Rows2, kernel, task
from sscn.jit.threads import run_tasks
from sscn.jit.vectors import pointer
from sscn.sparse.rules import RuleBook, Side

BLOCK = 128

# Input rows, where each offset's start; the same for the outputs; and the cuts.
Pairs = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]


def blocked_pairs(rules: RuleBook) -> Pairs:
    """`cuts[b, k]` is the number of offset k's pairs whose output row lies before block b."""
    inputs, outputs = rules
    return inputs.rows, inputs.starts, outputs.rows, outputs.starts, outputs.derived(_cuts)


def _cuts(side: Side) -> np.ndarray:
    cuts = np.empty((len(side.counts), 1 + -(-side.site_count // BLOCK)), np.int32)
    _search_cuts(side.rows, side.starts, side.counts, cuts)
    return cuts.T.copy()


@task
def _search_offset(offset: int, rows: Rows1, starts: Ints1, counts: Ints1, cuts: Rows2) -> None:
    row, count, cut = pointer(rows, starts[offset]), counts[offset], 0
    for block in range(cuts.shape[1]):
        left = min(BLOCK, count - cut)  # an offset meets a row at most once
        while left > 0:
            half = (left + 1) >> 1
            cut += half * (row[cut + half - 1] < block * BLOCK)
            left = min(left >> 1, count - cut)
        cuts[offset, block] = cut


@kernel
def _search_cuts(rows: Rows1, starts: Ints1, counts: Ints1, cuts: Rows2) -> None:
    run_tasks(_search_offset, len(cuts), (rows, starts, counts, cuts))
