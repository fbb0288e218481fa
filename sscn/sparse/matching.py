"""Build rule books by merging sorted keys.

The offsets of a window form lines along the last axis. The sites of one line are adjacent in sorted order,
so one merge finds them all.
"""

from functools import cache

import numpy as np

from sscn.jit.compiler import Ints1, Ints2, Rows1, Rows2, kernel, task
from sscn.jit.threads import run_tasks
from sscn.jit.vectors import pointer
from sscn.sparse.keys import pack
from sscn.sparse.rules import RuleBook, Side

_CHUNK = 4096  # output sites per task
_END_MARKS = np.full(5, np.iinfo(np.int64).max)  # the merge looks this far ahead without a bounds check


def submanifold_rules(coords: np.ndarray, size: int) -> RuleBook:
    """Only the offsets before the centre are searched: the others are the same pairs, reversed."""
    dim, count = len(coords) - 1, coords.shape[1]
    if count == 0:
        return window_rules(coords, coords, size)
    (keys,), strides, _ = pack(coords, reach=size // 2)
    steps = (_offsets(size, dim)[: size**dim // 2] - size // 2) @ strides[1:]
    rows, input_starts, output_starts, counts = _match(keys, keys, steps, size, spare=count)
    centre = len(rows) - count
    rows[centre:] = np.arange(count, dtype=np.int32)
    counts = np.concatenate([counts, [count], counts[::-1]])
    starts = np.concatenate([input_starts, [centre], output_starts[::-1]])
    return RuleBook(Side(rows, starts, counts, count), Side(rows, starts[::-1].copy(), counts, count))


def window_rules(coords: np.ndarray, corners: np.ndarray, size: int) -> RuleBook:
    """Connect each site to the windows that hold it. `corners` has the lowest corner of each window, sorted."""
    offsets = _offsets(size, len(coords) - 1)
    if coords.size and corners.size:
        (keys, corner_keys), strides, _ = pack(coords, corners, reach=size - 1)
        rows, input_starts, output_starts, counts = _match(keys, corner_keys, offsets @ strides[1:], size)
    else:
        rows = np.empty(0, np.int32)
        input_starts = output_starts = counts = np.zeros(len(offsets), np.int64)
    return RuleBook(
        Side(rows, input_starts, counts, coords.shape[1]), Side(rows, output_starts, counts, corners.shape[1])
    )


@cache
def _offsets(size: int, dim: int) -> np.ndarray:
    return np.indices((size,) * dim).reshape(dim, -1).T


def _match(
    keys: np.ndarray, origins: np.ndarray, steps: np.ndarray, size: int, spare: int = 0
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The pairs with `keys[input] == origins[output] + step`: rows, input starts, output starts, counts."""
    table = np.empty((len(steps), len(origins)), np.int32)
    found = np.empty((len(steps), -(-len(origins) // _CHUNK)), np.int64)
    _fill_table(np.concatenate([keys, _END_MARKS]), origins, steps, size, table, found)
    counts = found.sum(axis=1)
    total = int(counts.sum())
    places = found.cumsum().reshape(found.shape) - found
    rows = np.empty(2 * total + spare, np.int32)
    _list_pairs(table, found, places, rows[:total], rows[total:])
    return rows, places[:, 0].copy(), places[:, 0] + total, counts


@task
def _merge_line(index: int, keys: Ints1, origins: Ints1, steps: Ints1, size: int, table: Rows2, found: Ints2) -> None:
    lines = -(-len(steps) // size)
    chunk, first_offset = index // lines, index % lines * size
    first, step = chunk * _CHUNK, steps[first_offset]
    count = min(_CHUNK, len(origins) - first)
    key, origin = pointer(keys, 0), pointer(origins, first)

    at, above = 0, len(keys)
    while at < above:
        middle = (at + above) >> 1
        at, above = (middle + 1, above) if key[middle] < origin[0] + step else (at, middle)

    # The line's last table row holds each output's place among the keys until its own turn comes.
    last_offset = min(first_offset + size, len(steps)) - 1
    place = pointer(table, last_offset * len(origins) + first)
    for output in range(count):
        wanted = origin[output] + step
        while key[at + 3] < wanted:
            at += 4
        # Counting, not branching: how far the merge moves is unpredictable.
        at += (key[at] < wanted) + (key[at + 1] < wanted) + (key[at + 2] < wanted)
        place[output] = at

    for offset in range(first_offset, last_offset + 1):
        row, step, hits = pointer(table, offset * len(origins) + first), steps[offset], 0
        for output in range(count):
            at = place[output]
            hit = key[at] == origin[output] + step
            place[output] = at + hit
            row[output] = at | (hit - 1)
            hits += hit
        found[offset, chunk] = hits


@kernel
def _fill_table(keys: Ints1, origins: Ints1, steps: Ints1, size: int, table: Rows2, found: Ints2) -> None:
    """`table[offset, output]` becomes the input row or -1, and `found[offset, chunk]` the number of rows."""
    run_tasks(_merge_line, -(-len(steps) // size) * found.shape[1], (keys, origins, steps, size, table, found))


@task
def _list_chunk(chunk: int, table: Rows2, found: Ints2, places: Ints2, inputs: Rows1, outputs: Rows1) -> None:
    for offset in range(len(table)):
        row, count = pointer(table, offset * table.shape[1]), found[offset, chunk]
        next_input, next_output = pointer(inputs, places[offset, chunk]), pointer(outputs, places[offset, chunk])
        listed, output = 0, chunk * _CHUNK
        while listed < count:
            source = row[output]
            next_input[listed], next_output[listed] = source, output
            listed += source >= 0
            output += 1


@kernel
def _list_pairs(table: Rows2, found: Ints2, places: Ints2, inputs: Rows1, outputs: Rows1) -> None:
    run_tasks(_list_chunk, found.shape[1], (table, found, places, inputs, outputs))
