"""Heights above the ground nearby. They are the same in a window of a scan as in the whole, on a slope too."""

import numpy as np

_GRID = 512  # cells a side. Farther ones wrap around, so that a stray point costs no memory.


def height_above_ground(points: np.ndarray, side: float) -> np.ndarray:
    """For `points` `(3, P)`: each one's height above the lowest in a square of this side around it."""
    rows, columns = np.floor(points[::2] * np.float32(3 / side)).astype(np.int64) % _GRID
    cells, lowest = rows * _GRID + columns, np.full((_GRID, _GRID), np.inf, np.float32)
    np.minimum.at(lowest.ravel(), cells, points[1])
    for axis in (0, 1):
        lowest = np.minimum(lowest, np.minimum(np.roll(lowest, 1, axis), np.roll(lowest, -1, axis)))
    return points[1] - lowest.ravel()[cells]
