"""An RGB image with its depth map."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from sscn.data.files import reading
from sscn.data.formats.arrays import load_npy
from sscn.data.formats.checks import check_count, parsing
from sscn.data.formats.scan import Scan
from sscn.data.formats.units import metres_per_unit
from sscn.data.nyuv2 import CROP_SHAPE, CROPPED_CAMERA, FRAME_SHAPE, NYU_CAMERA
from sscn.data.sample import Intrinsics
from sscn.errors import InputError

if TYPE_CHECKING:
    from PIL.Image import Image

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".ppm", ".tif", ".tiff", ".webp")
DEPTH_SUFFIXES = (".png", ".npy", ".tif", ".tiff", ".pgm")

_USUAL_METRES = 0.1, 25  # the median depth that a depth camera may give


def read_frame(rgb: Path, depth: Path, *, units: str | None = None, intrinsics: Intrinsics | None = None) -> Scan:
    """One point for each pixel of the image, in metres: X right, Y up, the camera looking along -Z.

    `units` are the depth map's; by default integers are millimetres and floats are metres. `intrinsics` are the
    image's; by default NYU's camera, scaled. A depth map of another resolution must show the same view.
    """
    rgb, depth = Path(rgb), Path(depth)
    scale = None if units is None else metres_per_unit(units)
    with reading(depth):
        metres = _metres(_depth_values(depth), scale)
    with reading(rgb):
        colors = _colors(rgb, metres.shape)
    (height, width, _), notes = colors.shape, []
    if metres.shape != (height, width):
        notes.append(f"The depth map was resized from {metres.shape[1]} x {metres.shape[0]} to the image's size.")
        # The nearest depth, since a mean of two surfaces lies on neither.
        nearest = (
            ((np.arange(new) + 0.5) * old / new).astype(int)
            for old, new in zip(metres.shape, colors.shape, strict=False)
        )
        metres = metres[np.ix_(*nearest)]
    if intrinsics is None:
        intrinsics = default_camera(metres.shape)
        notes.append("No intrinsics were given, so the camera was taken to have the field of view of NYU's Kinect.")
    points = intrinsics.back_project(np.where(metres > 0, metres, np.nan)).reshape(-1, 3).astype(float)
    return Scan(
        name=rgb.name,
        points=points,
        colors=colors.reshape(-1, 3),
        units="m",
        notes=tuple(notes),
        depth=metres,
        intrinsics=intrinsics,
    )


def default_camera(shape: tuple[int, ...]) -> Intrinsics:
    """NYU's, scaled to an image of this (height, width)."""
    if shape == CROP_SHAPE:
        return CROPPED_CAMERA
    zoom, (height, width) = max(*shape, 1) / max(FRAME_SHAPE), np.divide(shape, FRAME_SHAPE)
    return Intrinsics(NYU_CAMERA.fx * zoom, NYU_CAMERA.fy * zoom, NYU_CAMERA.cx * width, NYU_CAMERA.cy * height)


@contextmanager
def _opened(path: Path) -> Iterator["Image"]:
    from PIL import Image

    with parsing("PNG, JPEG or TIFF"):
        try:
            image = Image.open(path, formats=("PNG", "JPEG", "TIFF", "BMP", "PPM", "WEBP"))
        except Image.UnidentifiedImageError:
            raise InputError("not an image, or a damaged one") from None
        with image:
            check_count(image.width * image.height, "pixels")
            yield image


def _depth_values(path: Path) -> np.ndarray:
    if path.suffix.lower() == ".npy":
        values = load_npy(path)
        check_count(values.size, "pixels")
        values = values.squeeze() if values.ndim > 2 else values
    else:
        with _opened(path) as image:
            values = np.asarray(image)
    if values.dtype.itemsize == 1:
        raise InputError("it has 8 bits a value, as a picture has; a depth map has one channel of 16 bits, or floats")
    if values.ndim != 2 or values.dtype.kind not in "iuf":
        raise InputError(f"a depth map is (H, W) numbers, and this is {values.shape} {values.dtype}")
    return values


def _metres(values: np.ndarray, scale: float | None) -> np.ndarray:
    whole = values.dtype.kind != "f"
    measured = (values > 0) & (values < np.inf) & (values != 65535 if whole else True)  # a saturated pixel is a hole
    if not measured.any():
        raise InputError("no pixel has a depth")
    metres = np.where(measured, values, 0).astype(np.float32) / np.float32(1 / (scale or (0.001 if whole else 1)))
    if scale is None and not _USUAL_METRES[0] < (median := np.median(metres[measured])) < _USUAL_METRES[1]:
        raise InputError(
            f"read as {'millimetres' if whole else 'metres'}, its median depth is {median:.4g} m; "
            "give its units, as in --units mm"
        )
    return metres


def _colors(path: Path, depth_shape: tuple[int, ...]) -> np.ndarray:
    from PIL import ImageOps

    with _opened(path) as stored:
        if stored.mode.startswith(("I", "F")):
            raise InputError("it is a depth map, not a colour image; are the two files swapped?")
        # A phone stores both as its sensor lies, but an exported depth map may already be upright.
        for image in (stored, ImageOps.exif_transpose(stored)):
            if abs(image.width * depth_shape[0] / (image.height * depth_shape[1]) - 1) < 0.02:
                return np.asarray(image.convert("RGB"))
        raise InputError(
            f"the image is {stored.width} x {stored.height} and its depth map {depth_shape[1]} x {depth_shape[0]}, "
            "so they do not show the same view; register the depth to the image first"
        )
