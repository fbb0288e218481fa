"""Gather, multiply and scatter in one pass."""

import numpy as np

from sscn.jit.buffers import empty
from sscn.jit.compiler import Floats2, Floats3, Floats4, Rows2, kernel, task
from sscn.jit.threads import run_tasks
from sscn.jit.vectors import copy_row, pointer
from sscn.kernels.cpu.blocks import BLOCK, Pairs, blocked_pairs, rows_from
from sscn.kernels.cpu.tiles import multiply_rows, panel_width
from sscn.sparse.rules import RuleBook

_TASK_BLOCKS = 4  # enough rows to fill the tiles, few enough to stay in the second-level cache
_ENOUGH_TASKS = 16  # with fewer, the output planes are shared out too
_FEW_ROWS = 768


def convolve(
    x: np.ndarray, weight: np.ndarray, rules: RuleBook, start: np.ndarray | None = None, transpose: bool = False
) -> np.ndarray:
    """`start` has one row per output, or one for all. `transpose` applies each offset's matrix transposed."""
    count, planes = rules.outputs.site_count, weight.shape[1 if transpose else 2]
    width = panel_width(planes)
    panel_count = -(-planes // width)
    # With few rows the weights are most of the work. Then a task takes all rows, and packs each panel as it needs it.
    pack_late = count <= (_FEW_ROWS if panel_count > 1 else BLOCK)
    panels = empty(1 if pack_late else len(weight), panel_count, x.shape[1], width)
    y = empty(count, panel_count * width)
    start = np.empty((0, planes), np.float32) if start is None else start.reshape(-1, planes)
    _convolve(x, weight, transpose, pack_late, panels, start, y, *blocked_pairs(rules))
    return y if y.shape[1] == planes else y[:, :planes]


@task
def _pack(weight: Floats3, transpose: bool, offset: int, panel: int, panels: Floats4, slot: int) -> None:
    """Lay some columns of one offset's matrix out in the order in which the tiles read them, padded with zeros."""
    _, panel_count, depth, width = panels.shape
    planes = weight.shape[1 if transpose else 2]
    used = min(width, planes - panel * width)
    for row in range(depth):
        target = pointer(panels, ((slot * panel_count + panel) * depth + row) * width)
        if transpose:
            source = pointer(weight, (offset * planes + panel * width) * depth + row)
            for column in range(used):
                target[column] = source[column * depth]
        else:
            copy_row(target, pointer(weight, (offset * depth + row) * planes + panel * width), used)
        for column in range(used, width):
            target[column] = 0


@task
def _pack_offset(offset: int, weight: Floats3, transpose: bool, panels: Floats4) -> None:
    for panel in range(panels.shape[1]):
        _pack(weight, transpose, offset, panel, panels, offset)


@task
def _start_sums(start: Floats2, y: Floats2, first_row: int, end_row: int, first_column: int, columns: int) -> None:
    given = min(columns, start.shape[1] - first_column) if len(start) else 0
    if given == 0 and columns == y.shape[1]:
        block = pointer(y, first_row * columns)
        for at in range((end_row - first_row) * columns):
            block[at] = 0
        return
    for row in range(first_row, end_row):
        target = pointer(y, row * y.shape[1] + first_column)
        copy_row(target, pointer(start, min(row, len(start) - 1) * start.shape[1] + first_column), given)
        for column in range(given, columns):
            target[column] = 0


@task
def _convolve_rows(
    index: int,
    task_blocks: int,
    shares: int,
    x: Floats2,
    weight: Floats3,
    transpose: bool,
    pack_late: bool,
    panels: Floats4,
    start: Floats2,
    y: Floats2,
    pairs: Pairs,
    cuts: Rows2,
) -> None:
    _, panel_count, depth, width = panels.shape
    first_block, share = index // shares * task_blocks, index % shares
    end_block = min(first_block + task_blocks, len(cuts) - 1)
    first_panel, end_panel = share * panel_count // shares, (share + 1) * panel_count // shares
    end_row = min(end_block * BLOCK, len(y))
    _start_sums(start, y, first_block * BLOCK, end_row, first_panel * width, (end_panel - first_panel) * width)
    for offset in range(len(weight)):
        first, slot = cuts[first_block, offset], 0 if pack_late else offset
        count = cuts[end_block, offset] - first
        if count == 0:
            continue
        sources, targets = rows_from(pairs, offset, first)
        for panel in range(first_panel, end_panel):
            if pack_late:
                _pack(weight, transpose, offset, panel, panels, slot)
            sums, weights = pointer(y, panel * width), pointer(panels, (slot * panel_count + panel) * depth * width)
            multiply_rows(pointer(x, 0), depth, sources, sums, y.shape[1], targets, count, weights, width)


@kernel
def _convolve(
    x: Floats2,
    weight: Floats3,
    transpose: bool,
    pack_late: bool,
    panels: Floats4,
    start: Floats2,
    y: Floats2,
    pairs: Pairs,
    cuts: Rows2,
) -> None:
    if not pack_late:
        run_tasks(_pack_offset, len(weight), (weight, transpose, panels))
    blocks = len(cuts) - 1
    task_blocks = max(blocks, 1) if pack_late else min(_TASK_BLOCKS, -(-blocks // 4))
    row_tasks = -(-blocks // task_blocks)
    shares = min(panels.shape[1], -(-_ENOUGH_TASKS // max(row_tasks, 1)))
    operands = (x, weight, transpose, pack_late, panels, start, y)
    run_tasks(_convolve_rows, row_tasks * shares, (task_blocks, shares, *operands, pairs, cuts))
