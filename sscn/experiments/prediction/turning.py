"""Rotate a sample, to see what a model makes of a pose that it may not know."""

from dataclasses import replace

import numpy as np

from sscn.data.sample import Intrinsics, Sample


def rotation_matrix(turn: float, tilt: float) -> np.ndarray:
    """(3, 3), from degrees: first about the vertical, then about Z, which for a frame is the line of sight."""
    (cos_y, cos_z), (sin_y, sin_z) = np.cos(np.radians([turn, tilt])), np.sin(np.radians([turn, tilt]))
    about_y = np.array([[cos_y, 0, sin_y], [0, 1, 0], [-sin_y, 0, cos_y]])
    return np.array([[cos_z, -sin_z, 0], [sin_z, cos_z, 0], [0, 0, 1]]) @ about_y


def turned_cloud(sample: Sample, rotation: np.ndarray) -> Sample:
    if np.array_equal(rotation, np.eye(3)):
        return sample
    return replace(sample, cloud=np.einsum("ij,pj->pi", rotation, sample.points, order="C"))


def turned(sample: Sample, turn: float, tilt: float) -> tuple[Sample, np.ndarray | slice]:
    """The rotated sample, and where the given one's points are in it. A frame can only tilt, and stay a frame."""
    if sample.depth is None:
        return turned_cloud(sample, rotation_matrix(turn, tilt)), slice(None)
    return _tilted_frame(sample, rotation_matrix(0, tilt)[:2, :2]) if tilt else (sample, slice(None))


def _tilted_frame(frame: Sample, rotation: np.ndarray) -> tuple[Sample, np.ndarray]:
    """What the camera would see if it were rolled, on a sensor large enough to lose no corner."""
    assert frame.depth is not None and frame.intrinsics is not None
    (height, width), camera = frame.depth.shape, frame.intrinsics
    to_rays, centre = np.diag([1 / camera.fx, -1 / camera.fy]), np.array([[camera.cx], [camera.cy]])
    move = np.linalg.inv(to_rays) @ rotation @ to_rays
    moved = np.einsum("ij,jp->ip", move, _pixels(height, width) - centre)
    new_centre = -moved.min(axis=1, keepdims=True)
    column, row = np.rint(moved + new_centre).astype(int)
    shape = row.max() + 1, column.max() + 1
    places = row * shape[1] + column

    column, row = np.rint(np.einsum("ij,jp->ip", np.linalg.inv(move), _pixels(*shape) - new_centre) + centre)
    inside = (column >= 0) & (column < width) & (row >= 0) & (row < height)
    source = np.where(inside, row * width + column, -1).astype(int)
    source[places[frame.usable]] = np.arange(len(frame))[frame.usable]  # rounding must not put one in a hole
    tilted = Sample(
        name=frame.name,
        depth=np.where(source < 0, 0, frame.depth.take(source)).reshape(shape),
        colors=None if frame.colors is None else frame.colors.take(source, axis=0),
        intrinsics=Intrinsics(camera.fx, camera.fy, *new_centre[:, 0].tolist()),
    )
    return tilted, places


def _pixels(height: int, width: int) -> np.ndarray:
    """Columns and rows."""
    return np.indices((height, width))[::-1].reshape(2, -1)
