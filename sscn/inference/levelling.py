"""Find which way is up in a depth map, after Gupta, Arbeláez and Malik (CVPR 2013).

Indoors, most surfaces lie or stand. So up is the direction along which the lying ones' normals point, and across which
the standing ones' do.
"""

import numpy as np

from sscn.data.sample import Sample

_GRID = 0.015  # radians between the pixels that give a normal
_TOLERANCES = np.radians([40, 40, 25, 15, 15, 10, 10])
_FEWEST_NORMALS = 50
_PRIOR = 0.002  # for the camera's own up, which decides where there is only one wall to see


def levelling(frame: Sample) -> np.ndarray:
    """The smallest rotation, (3, 3) float32, that makes Y the room's vertical."""
    normals, up = _normals(frame), np.array([0.0, 1.0, 0.0])
    prior = _PRIOR * len(normals) * np.outer(up, up)
    for tolerance in _TOLERANCES if len(normals) >= _FEWEST_NORMALS else ():
        along = np.abs(np.einsum("pi,i->p", normals, up))
        votes = (along > np.cos(tolerance)).astype(float) - (along < np.sin(tolerance))
        up = np.linalg.eigh(np.einsum("pi,pj->ij", normals * votes[:, None], normals) + prior).eigenvectors[:, -1]
        up *= np.copysign(1, up[1])
    cross = np.array([[0, -up[0], 0], [up[0], 0, up[2]], [0, -up[2], 0]])
    return (np.eye(3) + cross + cross @ cross / (1 + up[1])).astype(np.float32)


def floor_height(heights: np.ndarray) -> float:
    """Nearly the lowest, since reflections put a few points below the floor."""
    some = heights[:: 1 + len(heights) // 4096]
    return float(np.partition(some, len(some) // 200)[len(some) // 200])


def _normals(frame: Sample) -> np.ndarray:
    assert frame.depth is not None and frame.intrinsics is not None
    pixels = slice(None, None, max(1, round(frame.intrinsics.fx * _GRID)))
    depth = frame.depth[pixels, pixels]
    points = frame.intrinsics.cropped(pixels, pixels).back_project(
        np.where((depth > 0) & (depth < np.inf), depth, np.nan)
    )
    normals = np.cross(points[1:-1, 2:] - points[1:-1, :-2], points[2:, 1:-1] - points[:-2, 1:-1]).reshape(-1, 3)
    lengths = np.linalg.norm(normals, axis=1)
    return normals[lengths > 0] / lengths[lengths > 0, None]
