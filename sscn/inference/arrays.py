"""Check the arrays that users pass to a `Segmenter`, and make samples of them."""

import numpy as np
from numpy.typing import ArrayLike

from sscn.data.formats.frames import default_camera
from sscn.data.sample import Intrinsics, Sample
from sscn.errors import InputError
from sscn.sparse.tensor import as_array

UNNAMED = "the input"
"""What an array is called. A name seeds the views, so files take this one too."""
_FARTHEST_METRES = 100  # no depth camera sees this far in the middle of its range; in millimetres, every one does


def cloud_sample(points: ArrayLike, colors: ArrayLike | None, category: str | None) -> Sample:
    cloud = as_array(points)
    return Sample(name=UNNAMED, cloud=cloud, colors=None if colors is None else _colors(colors), category=category)


def frame_sample(rgb: ArrayLike, depth_metres: ArrayLike, intrinsics: Intrinsics | ArrayLike | None) -> Sample:
    colors, depth = _colors(rgb), as_array(depth_metres).astype(np.float32, copy=False)
    if depth.ndim != 2 or colors.shape != (*depth.shape, 3):
        raise InputError(f"Expected an image (H, W, 3) and its depth (H, W), not {colors.shape} and {depth.shape}.")
    if 2 * np.count_nonzero((depth > _FARTHEST_METRES) & (depth < np.inf)) > np.count_nonzero(depth > 0):
        raise InputError(
            f"Most depths are over {_FARTHEST_METRES}. They must be in metres: divide millimetres by 1000."
        )
    return Sample(name=UNNAMED, depth=depth, intrinsics=_camera(intrinsics, depth.shape), colors=colors.reshape(-1, 3))


def _colors(values: ArrayLike) -> np.ndarray:
    colors = as_array(values)
    if colors.dtype.kind not in "iu" or colors.min(initial=0) < 0 or colors.max(initial=0) > 255:
        raise InputError(f"Colours must be integers from 0 to 255, and these {colors.dtype} values are not.")
    return colors.astype(np.uint8, copy=False)


def _camera(intrinsics: Intrinsics | ArrayLike | None, shape: tuple[int, ...]) -> Intrinsics:
    if isinstance(intrinsics, Intrinsics):
        return intrinsics
    if intrinsics is None:
        return default_camera(shape)
    numbers = as_array(intrinsics).astype(float)
    if numbers.shape not in ((4,), (3, 3)):
        raise InputError(f"intrinsics must be (fx, fy, cx, cy) or a 3 x 3 matrix, not of shape {numbers.shape}.")
    return Intrinsics(*(numbers if numbers.ndim == 1 else numbers[[0, 1, 0, 1], [0, 1, 2, 2]]).tolist())
