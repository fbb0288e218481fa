"""A depth camera for scenes made of axis-aligned boxes."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from sscn.data.sample import Intrinsics

_NEAR = 0.05


def cast(
    boxes: Sequence[np.ndarray], eye: np.ndarray, rotation: np.ndarray, camera: Intrinsics, shape: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Per pixel: the depth, the box that is seen, and the axis normal to the face that is seen.

    Boxes are (2, 3) lowest and highest corners; `rotation` turns the camera's axes into the scene's.
    A pixel that sees nothing has infinite depth.
    """
    rays = np.einsum(
        "ij,hwj->ihw", rotation.astype(np.float32), camera.back_project(np.ones(shape, np.float32)), order="C"
    )
    inverse = 1 / np.where(rays == 0, np.float32(1e-9), rays)
    depth = np.full(shape, np.inf, np.float32)
    seen, axis = np.zeros(shape, np.int16), np.zeros(shape, np.int8)
    for number, box in enumerate(boxes):
        relative = (box - eye).astype(np.float32)
        rows, columns = _window(relative, rotation, camera)
        low, high = (inverse[:, rows, columns] * corner[:, None, None] for corner in relative)
        entries = np.minimum(low, high)
        entry = entries.max(axis=0)
        hit = (entry <= np.maximum(low, high).min(axis=0)) & (entry > 0) & (entry < depth[rows, columns])
        np.copyto(depth[rows, columns], entry, where=hit)
        np.copyto(seen[rows, columns], number, where=hit)
        for normal in range(3):
            np.copyto(axis[rows, columns], normal, where=hit & (entries[normal] == entry))
    return depth, seen, axis


def _window(box: np.ndarray, rotation: np.ndarray, camera: Intrinsics) -> tuple[slice, slice]:
    """Rows and columns outside of which no ray meets the box."""
    x, y, z = (np.array(list(product(*box.T))) @ rotation).T
    if z.min() >= 0:
        return slice(0), slice(0)
    if z.max() > -_NEAR:
        return slice(None), slice(None)
    rows, columns = camera.cy + camera.fy * y / z, camera.cx - camera.fx * x / z
    return _span(rows), _span(columns)


def _span(pixels: np.ndarray) -> slice:
    return slice(max(int(pixels.min()), 0), max(int(pixels.max()) + 2, 0))
