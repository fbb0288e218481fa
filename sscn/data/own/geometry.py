"""Cutting a large scan into parts, and the voxel size that its density suggests."""

from bisect import bisect_left
from collections.abc import Iterator

import numpy as np

from sscn.data.extents import bulk

PART_POINTS = 1_000_000
VOXEL_SIZES = tuple(float(f"{step}e{power}") for power in range(-6, 4) for step in (1, 1.5, 2, 3, 4, 5, 7))

_MIXERS = np.array([0x1E3779B97F4A7C15, 0x42B2AE3D27D4EB4F, 0x165667B19E3779F9])


def parts(points: np.ndarray, most: int, index: np.ndarray | None = None) -> Iterator[np.ndarray]:
    """The rows of upright columns of at most so many points, cut across the longer side each time."""
    index = np.arange(len(points)) if index is None else index
    if (count := -(-len(index) // most)) <= 1:
        yield index
        return
    width, _, depth = bulk(points[index[:: 1 + len(index) // 20_000]])
    cut = len(index) * (count // 2) // count
    order = np.argpartition(points[:, 0 if width >= depth else 2][index], cut)
    for half in (order[:cut], order[cut:]):
        yield from parts(points, most, index[np.sort(half)])


def suggested_voxel_size(points: np.ndarray) -> float:
    """The finest at which most sites hold two points or more, so that surfaces are connected.

    For a denser scan than a network needs, it is a hundredth of the height, or 5 cm if that is less.
    """
    points = points[np.unique(_cells(points, VOXEL_SIZES[0]), return_index=True)[1]]  # without repeated points

    def is_connected(size: float) -> bool:
        return bool((np.unique(_cells(points, size), return_counts=True)[1] > 1).mean() >= 0.5)

    finest = bisect_left(VOXEL_SIZES, min(0.05, float(bulk(points)[1]) / 100))
    return VOXEL_SIZES[bisect_left(VOXEL_SIZES, True, finest, len(VOXEL_SIZES) - 1, key=is_connected)]


def footprint(points: np.ndarray, cell: float) -> float:
    """The area under upright points, in cells of this side."""
    return len(np.unique(_cells(points * np.array([1, 0, 1], np.float32), cell))) * cell**2


def _cells(points: np.ndarray, size: float) -> np.ndarray:
    """A hash of each point's voxel."""
    return np.floor(np.divide(points, size, dtype=float)).clip(-(2**62), 2**62).astype(np.int64) @ _MIXERS
