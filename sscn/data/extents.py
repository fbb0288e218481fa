"""Where a cloud lies, and how large it is."""

import numpy as np


def middle(points: np.ndarray) -> np.ndarray:
    """(3,), of points (N, 3). Unlike the centre of their box, it stays among them if one strays far off."""
    return np.median(points[:: 1 + len(points) // 4096], axis=0)


def bulk(points: np.ndarray) -> np.ndarray:
    """(3,): the extent without the outermost points."""
    return np.ptp(np.percentile(points[:: 1 + len(points) // 20_000], [1, 99], axis=0), axis=0)


def box_centre(axes: np.ndarray) -> np.ndarray:
    """(3, 1), of points (3, N)."""
    if not axes.size:
        return np.zeros((3, 1), axes.dtype)
    return (axes.min(axis=1, keepdims=True) + axes.max(axis=1, keepdims=True)) / 2
