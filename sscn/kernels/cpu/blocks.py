"""Cut a rule book by blocks of output rows, so that each task finds the pairs of the rows it owns."""

from typing import Annotated, Any

import numba
import numpy as np

from sscn.jit.compiler import Ints1, Rows1, Rows2, kernel, numba_type, task
from sscn.jit.threads import run_tasks
from sscn.jit.vectors import pointer
from sscn.sparse.rules import RuleBook, Side

BLOCK = 128

# The input rows, and where each offset's begin; then the same for the outputs. A named tuple is slower to pass in.
Pairs = Annotated[tuple[np.ndarray, ...], numba.types.Tuple(list(map(numba_type, (Rows1, Ints1, Rows1, Ints1))))]


def blocked_pairs(rules: RuleBook) -> tuple[Pairs, Rows2]:
    """The pairs and their cuts: `cuts[b, k]` is the number of offset k's pairs whose output row lies before block b."""
    inputs, outputs = rules
    return (inputs.rows, inputs.starts, outputs.rows, outputs.starts), outputs.derived(_cuts)


@task
def rows_from(pairs: Pairs, offset: int, first: int | np.int64) -> tuple[Any, Any]:
    """Pointers to the input and output rows of an offset's pairs, from its pair number `first` on."""
    inputs, input_starts, outputs, output_starts = pairs
    return pointer(inputs, input_starts[offset] + first), pointer(outputs, output_starts[offset] + first)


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
