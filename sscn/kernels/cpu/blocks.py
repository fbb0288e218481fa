"""Cut a rule book by blocks of output rows, so that each task finds the pairs of the rows it owns."""

import numpy as np

from sscn.jit.compiler import Ints1, Rows1, kernel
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
    return _search_cuts(side.rows, side.starts, side.counts, -(-side.site_count // BLOCK))


@kernel
def _search_cuts(rows: Rows1, starts: Ints1, counts: Ints1, blocks: int) -> np.ndarray:
    cuts = np.zeros((blocks + 1, len(starts)), np.int32)
    for block in range(1, blocks + 1):
        for offset in range(len(starts)):
            row, cut = pointer(rows, starts[offset]), np.int64(cuts[block - 1, offset])
            left = min(BLOCK, counts[offset] - cut)  # an offset meets a row at most once
            while left > 0:
                half = (left + 1) >> 1
                cut += half * (row[cut + half - 1] < block * BLOCK)
                left >>= 1
                left = min(left, counts[offset] - cut)
            cuts[block, offset] = cut
    return cuts
