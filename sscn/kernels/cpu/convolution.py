"""Gather, multiply and scatter in one pass, and the gradient of the weights."""

import numpy as np

from sscn.jit.compiler import Floats2, Floats3, Floats4, Ints1, Rows1, Rows2, kernel, task
from sscn.jit.threads import run_tasks
from sscn.jit.vectors import add_row, copy_row, pointer
from sscn.kernels.cpu.blocks import BLOCK, blocked_pairs
from sscn.kernels.cpu.buffers import empty
from sscn.kernels.cpu.tiles import multiply_planes, multiply_rows, panel_width
from sscn.sparse.rules import RuleBook

_TASK_BLOCKS = 4  # enough rows to fill the tiles, few enough to stay in the second-level cache
_ENOUGH_TASKS = 16  # with fewer, the output planes are shared out too
_RUN_FLOATS = 6144  # what the weight gradient rereads should stay in the first-level cache


def convolve(
    x: np.ndarray, weight: np.ndarray, rules: RuleBook, start: np.ndarray | None = None, transpose: bool = False
) -> np.ndarray:
    """`start` has one row per output, or one for all. `transpose` applies each offset's matrix transposed."""
    count, planes = rules.outputs.site_count, weight.shape[1 if transpose else 2]
    width = panel_width(planes)
    panels = empty(len(weight), -(-planes // width), x.shape[1], width)
    y = empty(count, panels.shape[1] * width)
    start = np.empty((0, planes), np.float32) if start is None else start.reshape(-1, planes)
    _convolve(x, weight, transpose, panels, start, y, *blocked_pairs(rules))
    return y if y.shape[1] == planes else y[:, :planes]


def weight_gradient(x: np.ndarray, gradient: np.ndarray, rules: RuleBook) -> np.ndarray:
    planes = gradient.shape[1]
    width = panel_width(planes)
    if planes % width:
        if x.shape[1] % panel_width(x.shape[1]) == 0:  # a classifier, say: swapping the roles saves a copy
            return weight_gradient(gradient, x, rules.transposed()).transpose(0, 2, 1)
        return weight_gradient(x, np.pad(gradient, ((0, 0), (0, -planes % width))), rules)[:, :, :planes]
    # Each group of rows has sums of its own. Groups this long keep them all smaller than the gradient.
    offsets = len(rules.inputs.counts)
    group_blocks = max(8, x.shape[1] * max(offsets, 8) // 27)
    sums = empty(max(1, -(-len(gradient) // (group_blocks * BLOCK))), offsets, x.shape[1], planes)
    total = sums[0] if len(sums) == 1 else empty(*sums.shape[1:])
    _weight_gradient(x, gradient, width, group_blocks, sums, total, *blocked_pairs(rules))
    return total


@task
def _pack(offset: int, weight: Floats3, transpose: bool, panels: Floats4, cuts: Rows2) -> None:
    """Lay one offset's matrix out in the order in which the tiles read it, padded with zeros."""
    if cuts[-1, offset] == 0:
        return
    _, panel_count, depth, width = panels.shape
    planes = weight.shape[1 if transpose else 2]
    for panel in range(panel_count):
        at, used = (offset * panel_count + panel) * depth * width, min(width, planes - panel * width)
        for row in range(depth):
            target = pointer(panels, at + row * width)
            if transpose:
                source = pointer(weight, (offset * planes + panel * width) * depth + row)
                for column in range(used):
                    target[column] = source[column * depth]
            else:
                copy_row(target, pointer(weight, (offset * depth + row) * planes + panel * width), used)
            for column in range(used, width):
                target[column] = 0


@task
def _convolve_rows(
    index: int,
    shares: int,
    x: Floats2,
    panels: Floats4,
    start: Floats2,
    y: Floats2,
    inputs: Rows1,
    input_starts: Ints1,
    outputs: Rows1,
    output_starts: Ints1,
    cuts: Rows2,
) -> None:
    offsets, panel_count, depth, width = panels.shape
    first_block, share = index // shares * _TASK_BLOCKS, index % shares
    end_block = min(first_block + _TASK_BLOCKS, len(cuts) - 1)
    first_panel, end_panel = share * panel_count // shares, (share + 1) * panel_count // shares
    first_row, end_row = first_block * BLOCK, min(end_block * BLOCK, len(y))
    stride, first_column, columns = y.shape[1], first_panel * width, (end_panel - first_panel) * width

    given = min(columns, start.shape[1] - first_column) if len(start) else 0
    if given == 0 and shares == 1:
        block = pointer(y, first_row * stride)
        for at in range((end_row - first_row) * stride):
            block[at] = 0
    else:
        for row in range(first_row, end_row):
            target = pointer(y, row * stride + first_column)
            copy_row(target, pointer(start, min(row, len(start) - 1) * start.shape[1] + first_column), given)
            for column in range(given, columns):
                target[column] = 0

    for offset in range(offsets):
        first = cuts[first_block, offset]
        pairs = cuts[end_block, offset] - first
        sources, targets = (
            pointer(inputs, input_starts[offset] + first),
            pointer(outputs, output_starts[offset] + first),
        )
        for panel in range(first_panel, end_panel):
            weights = pointer(panels, (offset * panel_count + panel) * depth * width)
            multiply_rows(
                pointer(x, 0), depth, sources, pointer(y, panel * width), stride, targets, pairs, weights, width
            )


@kernel
def _convolve(
    x: Floats2,
    weight: Floats3,
    transpose: bool,
    panels: Floats4,
    start: Floats2,
    y: Floats2,
    inputs: Rows1,
    input_starts: Ints1,
    outputs: Rows1,
    output_starts: Ints1,
    cuts: Rows2,
) -> None:
    run_tasks(_pack, len(weight), (weight, transpose, panels, cuts))
    row_tasks = -(-(len(cuts) - 1) // _TASK_BLOCKS)
    shares = min(panels.shape[1], -(-_ENOUGH_TASKS // max(row_tasks, 1)))
    arguments = (shares, x, panels, start, y, inputs, input_starts, outputs, output_starts, cuts)
    run_tasks(_convolve_rows, row_tasks * shares, arguments)


@task
def _sum_group(
    index: int,
    x: Floats2,
    gradient: Floats2,
    width: int,
    group_blocks: int,
    sums: Floats4,
    inputs: Rows1,
    input_starts: Ints1,
    outputs: Rows1,
    output_starts: Ints1,
    cuts: Rows2,
) -> None:
    _, offsets, depth, planes = sums.shape
    first_block, offset = index // offsets * group_blocks, index % offsets
    matrix = pointer(sums, index * depth * planes)
    for at in range(depth * planes):
        matrix[at] = 0
    end, run = cuts[min(first_block + group_blocks, len(cuts) - 1), offset], max(48, _RUN_FLOATS // (depth + width))
    for first in range(cuts[first_block, offset], end, run):
        sources, targets = (
            pointer(inputs, input_starts[offset] + first),
            pointer(outputs, output_starts[offset] + first),
        )
        for column in range(0, planes, width):
            part, pairs = pointer(sums, index * depth * planes + column), min(run, end - first)
            multiply_planes(
                pointer(x, 0), depth, sources, pointer(gradient, column), planes, targets, pairs, part, width
            )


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
    sums: Floats4,
    total: Floats3,
    inputs: Rows1,
    input_starts: Ints1,
    outputs: Rows1,
    output_starts: Ints1,
    cuts: Rows2,
) -> None:
    arguments = (x, gradient, width, group_blocks, sums, inputs, input_starts, outputs, output_starts, cuts)
    run_tasks(_sum_group, len(sums) * len(total), arguments)
    if len(sums) > 1:
        run_tasks(_add_groups, len(total), (sums, total))
