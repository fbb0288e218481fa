"""The gradient of a convolution's weights. Each group of rows has sums of its own, which are added in order."""

import numpy as np

from sscn.jit.buffers import empty
from sscn.jit.compiler import Floats2, Floats3, Floats4, Rows2, kernel, task
from sscn.jit.threads import run_tasks
from sscn.jit.vectors import add_row, copy_row, pointer
from sscn.kernels.cpu.blocks import BLOCK, Pairs, blocked_pairs, rows_from
from sscn.kernels.cpu.tiles import multiply_planes, panel_width
from sscn.sparse.rules import RuleBook

_ENOUGH_TASKS = 24  # with fewer groups, the offsets are shared out too
_TASK_SUMS = 60_000  # floats: a task's sums should stay in the second-level cache,
_STEP_BLOCKS = 6  # with the rows that all its offsets read


def weight_gradient(x: np.ndarray, gradient: np.ndarray, rules: RuleBook) -> np.ndarray:
    depth, planes, offsets = x.shape[1], gradient.shape[1], len(rules.inputs.counts)
    width = panel_width(planes)
    if planes % width:
        if depth % panel_width(depth) == 0:  # a classifier, say: swapping the roles saves a copy
            return weight_gradient(gradient, x, rules.transposed()).transpose(0, 2, 1)
        return weight_gradient(x, np.pad(gradient, ((0, 0), (0, -planes % width))), rules)[:, :, :planes]
    # Groups this long keep all the sums smaller than the gradient.
    group_blocks = _STEP_BLOCKS * max(2, depth * max(offsets, 8) // 320)
    sums = empty(max(1, -(-len(gradient) // (group_blocks * BLOCK))), offsets, depth, planes)
    shares = min(offsets, max(-(-_ENOUGH_TASKS // len(sums)), -(-offsets * depth * planes // _TASK_SUMS)))
    # The rows of a run of pairs are reread from the first-level cache. Rows 512 bytes apart crowd into few of its sets.
    run = 128 if depth + planes <= 32 else 32 if depth % 128 == 0 or planes % 128 == 0 else 64
    total = sums[0] if len(sums) == 1 else empty(offsets, depth, planes)
    _weight_gradient(x, gradient, width, group_blocks, shares, run, sums, total, *blocked_pairs(rules))
    return total


@task
def _sum_group(
    index: int,
    x: Floats2,
    gradient: Floats2,
    width: int,
    group_blocks: int,
    shares: int,
    run: int,
    sums: Floats4,
    pairs: Pairs,
    cuts: Rows2,
) -> None:
    _, offsets, depth, planes = sums.shape
    group, share = divmod(index, shares)
    first_offset, end_offset = share * offsets // shares, (share + 1) * offsets // shares
    matrices = pointer(sums, (group * offsets + first_offset) * depth * planes)
    for at in range((end_offset - first_offset) * depth * planes):
        matrices[at] = 0
    end_block = min((group + 1) * group_blocks, len(cuts) - 1)
    for block in range(group * group_blocks, end_block, _STEP_BLOCKS):
        for offset in range(first_offset, end_offset):
            first, end = np.int64(cuts[block, offset]), cuts[min(block + _STEP_BLOCKS, end_block), offset]
            for runs_left in range(-(-(end - first) // run), 0, -1):
                count = (end - first) // runs_left
                sources, targets = rows_from(pairs, offset, first)
                for column in range(0, planes, width):
                    part = pointer(sums, (group * offsets + offset) * depth * planes + column)
                    panel = pointer(gradient, column)
                    multiply_planes(pointer(x, 0), depth, sources, panel, planes, targets, count, part, width)
                first += count


@task
def _add_groups(offset: int, sums: Floats4, total: Floats3) -> None:
    size = total.shape[1] * total.shape[2]
    copy_row(pointer(total, offset * size), pointer(sums, offset * size), size)
    for group in range(1, len(sums)):
        add_row(pointer(total, offset * size), pointer(sums, group * total.size + offset * size), size)


@kernel
def _weight_gradient(
    x: Floats2,
    gradient: Floats2,
    width: int,
    group_blocks: int,
    shares: int,
    run: int,
    sums: Floats4,
    total: Floats3,
    pairs: Pairs,
    cuts: Rows2,
) -> None:
    run_tasks(_sum_group, len(sums) * shares, (x, gradient, width, group_blocks, shares, run, sums, pairs, cuts))
    if len(sums) > 1:
        run_tasks(_add_groups, len(total), (sums, total))
