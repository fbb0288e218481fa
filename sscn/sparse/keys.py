"""Turn coordinates into single integers that sort as they do.

Coordinates here are axis-major int64 arrays, `(1 + dim, N)`, so that every loop runs along the sites.
"""

import math
from typing import NamedTuple

import numpy as np

from sscn.errors import InputError
from sscn.jit.compiler import Ints1, Ints2, kernel
from sscn.jit.vectors import pointer

KEY_BITS = 62


class Keys(NamedTuple):
    of_sets: list[np.ndarray]
    strides: np.ndarray  # what one step along each axis adds to a key
    bits: int


class Groups(NamedTuple):
    order: np.ndarray  # the columns, sorted; equal ones keep their order
    starts: np.ndarray  # where in `order` each distinct coordinate begins


def pack(*coord_sets: np.ndarray, reach: int = 0) -> Keys:
    """Keys on one grid for non-empty sets. Up to `reach` steps along an axis lead to a true neighbour or to nothing."""
    low, extents = _box(coord_sets, reach)
    if math.prod(extents) >> KEY_BITS:
        coord_sets = _close_gaps(coord_sets, reach)
        low, extents = _box(coord_sets, reach)
    if math.prod(extents) >> KEY_BITS:
        raise InputError(
            f"The sites span {' x '.join(map(str, extents))} occupied positions (batch first), "
            f"and the limit for that product is 2^{KEY_BITS}. Use larger voxels or split the cloud."
        )
    strides = np.array([math.prod(extents[axis + 1 :]) for axis in range(len(extents))])
    return Keys([_keys(coords, low, strides) for coords in coord_sets], strides, math.prod(extents).bit_length())


def group(coords: np.ndarray) -> Groups:
    """Sort the columns and find the equal ones."""
    count = coords.shape[1]
    if count == 0:
        return Groups(np.empty(0, np.int64), np.empty(0, np.int64))
    (keys,), _, bits = pack(coords)
    index_bits = count.bit_length()
    if bits + index_bits < 64:
        # NumPy's vectorised sort is several times faster than its argsort.
        _append_index(keys, index_bits)
        keys.sort()
        return Groups(keys, _split_index(keys, index_bits))
    order = keys.argsort(kind="stable")
    return Groups(order, _split_index(keys[order], 0))


def distinct(coords: np.ndarray) -> np.ndarray:
    """The distinct columns, sorted."""
    order, starts = group(coords)
    return coords.take(order[starts], axis=1)


def _box(coord_sets: tuple[np.ndarray, ...], reach: int) -> tuple[np.ndarray, list[int]]:
    box = np.repeat(coord_sets[0][:, :1], 2, axis=1)
    for coords in coord_sets:
        _widen(box, coords)
    return box[:, 0].copy(), [high - low + 1 + (reach if axis else 0) for axis, (low, high) in enumerate(box.tolist())]


def _close_gaps(coord_sets: tuple[np.ndarray, ...], reach: int) -> tuple[np.ndarray, ...]:
    """Shrink every empty stretch of an axis to just over `reach`, which changes no neighbourhood."""
    joined = np.concatenate(coord_sets, axis=1)
    for axis in joined:
        positions, which = np.unique(axis, return_inverse=True)
        axis[:] = np.minimum(np.diff(positions, prepend=positions[0]), reach + 1).cumsum()[which]
    ends = np.cumsum([coords.shape[1] for coords in coord_sets])
    return tuple(np.ascontiguousarray(part) for part in np.split(joined, ends[:-1], axis=1))


@kernel
def _widen(box: Ints2, coords: Ints2) -> None:
    for axis in range(len(coords)):
        low, high = box[axis, 0], box[axis, 1]
        for site in range(coords.shape[1]):
            low, high = min(low, coords[axis, site]), max(high, coords[axis, site])
        box[axis, 0], box[axis, 1] = low, high


@kernel
def _keys(coords: Ints2, low: Ints1, strides: Ints1) -> np.ndarray:
    keys = np.zeros(coords.shape[1], np.int64)
    for axis in range(len(coords)):
        origin, stride = low[axis], strides[axis]
        for site in range(len(keys)):
            keys[site] += (coords[axis, site] - origin) * stride
    return keys


@kernel
def _append_index(keys: Ints1, index_bits: int) -> None:
    for index in range(len(keys)):
        keys[index] = keys[index] << index_bits | index


@kernel
def _split_index(keys: Ints1, index_bits: int) -> np.ndarray:
    """Leave only the indices in the sorted `keys`, and return where each new key starts."""
    starts = np.empty(len(keys), np.int64)
    next_start, count, previous = pointer(starts, 0), 0, -1
    for at in range(len(keys)):
        key = keys[at] >> index_bits
        keys[at] &= (1 << index_bits) - 1
        next_start[count] = at
        count += key != previous
        previous = key
    return starts[:count]


@kernel
def group_of_member(order: Ints1, starts: Ints1) -> np.ndarray:
    """For each column, the number of its group."""
    is_start = np.zeros(len(order), np.uint8)
    for start in starts:
        is_start[start] = 1
    groups, number = np.empty_like(order), -1
    for at in range(len(order)):
        number += is_start[at]
        pointer(groups, 0)[order[at]] = number
    return groups
