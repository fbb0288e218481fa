"""Windows that tile the grid. Each site is in exactly one, so sorting by window gives the rule book with no search."""

import numpy as np

from sscn.jit.compiler import Ints1, Ints2, Rows1, kernel
from sscn.jit.vectors import pointer
from sscn.sparse.keys import group, group_of_member
from sscn.sparse.rules import RuleBook, Side


def partition(coords: np.ndarray, size: int, padding: int) -> tuple[np.ndarray, RuleBook]:
    count = coords.shape[1]
    windows, offsets = _locate(coords, size, padding)
    order, starts = group(windows)
    counts = np.bincount(offsets, minlength=size ** (len(coords) - 1))
    places, rows = counts.cumsum() - counts, np.empty(2 * count, np.int32)
    _list_by_offset(offsets, group_of_member(order, starts), places.copy(), rows)
    rules = RuleBook(Side(rows, places, counts, count), Side(rows, places + count, counts, len(starts)))
    return windows.take(order[starts], axis=1), rules


@kernel
def _locate(coords: Ints2, size: int, padding: int) -> tuple[np.ndarray, np.ndarray]:
    """Each site's window, and its offset in it."""
    windows, offsets = np.empty_like(coords), np.zeros(coords.shape[1], np.int64)
    for site in range(len(offsets)):
        windows[0, site] = coords[0, site]
    for axis in range(1, len(coords)):
        for site in range(len(offsets)):
            position = coords[axis, site] + padding
            window = position >> 1 if size == 2 else position // size  # division has no vector instruction
            windows[axis, site] = window
            offsets[site] = (offsets[site] - window) * size + position
    return windows, offsets


@kernel
def _list_by_offset(offsets: Ints1, outputs: Ints1, places: Ints1, rows: Rows1) -> None:
    next_place, sources, targets = pointer(places, 0), pointer(rows, 0), pointer(rows, len(offsets))
    for site in range(len(offsets)):
        place = next_place[offsets[site]]
        sources[place], targets[place] = site, outputs[site]
        next_place[offsets[site]] = place + 1
