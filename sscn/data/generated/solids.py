"""The meshes that generated shapes are put together from. Y is up."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from trimesh import Trimesh, creation

_SECTIONS = 20
_AXIS_OF_TURN = {"x": [2, 0, 1], "y": [1, 2, 0], "z": [0, 1, 2]}


def block(low: ArrayLike, high: ArrayLike) -> Trimesh:
    return creation.box(bounds=np.sort([low, high], axis=0))


def loft(rings: ArrayLike, *, capped: bool = True) -> Trimesh:
    """The skin over (rings, corners, 3) outlines. Caps are fans from an outline's mean."""
    rings = np.asarray(rings, float)
    if capped:
        first, last = (np.broadcast_to(ring.mean(axis=0), (1, *ring.shape)) for ring in (rings[0], rings[-1]))
        rings = np.concatenate([first, rings, last])
    corner = np.arange(rings.size // 3).reshape(rings.shape[:2])
    beside = np.roll(corner, -1, axis=1)
    faces = np.stack([corner[:-1], beside[:-1], beside[1:], corner[:-1], beside[1:], corner[1:]], axis=-1)
    return Trimesh(rings.reshape(-1, 3), faces.reshape(-1, 3), process=False)


def extrude(outline: ArrayLike, step: ArrayLike) -> Trimesh:
    start = np.asarray(outline, float)
    return loft(np.stack([start, start + np.asarray(step)]))


def lathe(profile: ArrayLike, axis: str = "y", at: ArrayLike = (0, 0, 0)) -> Trimesh:
    """Turns (radius, position along the axis) pairs about an axis through `at`."""
    radius, along = np.asarray(profile, float).T[..., None]
    angle = np.linspace(0, 2 * np.pi, _SECTIONS, endpoint=False)
    rings = np.stack(np.broadcast_arrays(radius * np.cos(angle), radius * np.sin(angle), along), axis=-1)
    return loft(rings[..., _AXIS_OF_TURN[axis]] + np.asarray(at), capped=False)


def disc(radius: float, start: float, end: float, axis: str = "y", at: ArrayLike = (0, 0, 0)) -> Trimesh:
    return lathe([(0, start), (radius, start), (radius, end), (0, end)], axis, at)


def tube(path: Sequence[Sequence[float]] | np.ndarray, radius: float) -> Trimesh:
    """An open pipe along a path of points."""
    points = np.asarray(path, float)
    along = np.gradient(points, axis=0)
    # The direction in which the path spreads least is never along it.
    across = np.cross(along, np.linalg.svd(points - points.mean(axis=0))[2][2])
    u, v = (w / np.linalg.norm(w, axis=1, keepdims=True) for w in (across, np.cross(along, across)))
    angle = np.linspace(0, 2 * np.pi, 8, endpoint=False)[:, None]
    return loft(points[:, None] + radius * (u[:, None] * np.cos(angle) + v[:, None] * np.sin(angle)), capped=False)
