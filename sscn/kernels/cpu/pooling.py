"""Sums and maxima over a rule book."""

import numpy as np

from sscn.jit.buffers import empty
from sscn.jit.compiler import Floats2, Rows2, kernel, task
from sscn.jit.threads import run_tasks
from sscn.jit.vectors import add_row, pointer
from sscn.kernels.cpu.blocks import BLOCK, Pairs, blocked_pairs, rows_from
from sscn.sparse.rules import RuleBook

_NO_WINNERS = np.empty((0, 0), np.int32)


def sum_pool(x: np.ndarray, rules: RuleBook) -> np.ndarray:
    y = empty(rules.outputs.site_count, x.shape[1])
    _pool(x, y, _NO_WINNERS, *blocked_pairs(rules))
    return y


def max_pool(x: np.ndarray, rules: RuleBook) -> tuple[np.ndarray, np.ndarray]:
    """The maxima, and the input row of each; `len(x)` stands for the zero vector."""
    y = empty(rules.outputs.site_count, x.shape[1])
    winners = np.full(y.shape, len(x), np.int32)
    _pool(x, y, winners, *blocked_pairs(rules))
    return y, winners


@task
def _pool_block(block: int, x: Floats2, y: Floats2, winners: Rows2, pairs: Pairs, cuts: Rows2) -> None:
    planes = x.shape[1]
    rows = pointer(y, block * BLOCK * planes)
    for at in range(min(BLOCK, len(y) - block * BLOCK) * planes):
        rows[at] = 0
    for offset in range(cuts.shape[1]):
        sources, targets = rows_from(pairs, offset, 0)
        for pair in range(cuts[block, offset], cuts[block + 1, offset]):
            source, target = pointer(x, sources[pair] * planes), pointer(y, targets[pair] * planes)
            if len(winners) == 0:
                add_row(target, source, planes)
                continue
            winner, row = pointer(winners, targets[pair] * planes), sources[pair]
            for plane in range(planes):
                rival, best, holder = source[plane], target[plane], winner[plane]
                wins = (rival > best) | (rival != rival)
                target[plane] = rival if wins else best
                winner[plane] = row if wins else holder


@kernel
def _pool(x: Floats2, y: Floats2, winners: Rows2, pairs: Pairs, cuts: Rows2) -> None:
    run_tasks(_pool_block, len(cuts) - 1, (x, y, winners, pairs, cuts))
