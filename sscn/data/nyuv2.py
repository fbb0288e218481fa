"""NYU Depth v2 with 40 classes, as folders of images."""

from functools import partial
from pathlib import Path

import numpy as np

from sscn.data.files import find_folder, read_image, read_integers
from sscn.data.sample import Intrinsics, Sample
from sscn.data.source import Source, without_overlaps
from sscn.data.taxonomy import NYUV2
from sscn.errors import InputError

NYU_CAMERA = Intrinsics(fx=518.8579011745019, fy=519.4696111212749, cx=325.58244941119034, cy=253.73616633400465)
"""The colour camera, for the full frame. Depth is registered to it."""
FRAME_SHAPE = (480, 640)
CROP = (slice(45, 470), slice(40, 600))
"""Rows and columns, to be used as `image[CROP]`."""
CROP_SHAPE = (425, 560)
CROPPED_CAMERA = NYU_CAMERA.cropped(*CROP)

# Neighbouring frames show the same room, so we hold out whole runs of consecutive training frames: every tenth run,
# from the third. They are spelled out so that a part of the data set has the same frames in the same splits.
_VALIDATION_RUNS = (
    (19, 20), (135, 136), (274, 278), (415, 429), (572, 578), (665, 667), (745, 758),
    (920, 925), (1024, 1031), (1120, 1122), (1221, 1225), (1333, 1334), (1434, 1440),
)  # fmt: skip
VALIDATION_FRAMES = frozenset(frame for first, last in _VALIDATION_RUNS for frame in range(first, last + 1))
OFFICIAL_SIZES = {"train": 716, "val": 79, "test": 654}
_FRAME_NUMBERS = range(1, 1450)


def nyuv2_source(path: Path) -> Source:
    root = find_folder(path, "label40")
    train, test = (read_integers(root / name, _FRAME_NUMBERS, "frame").tolist() for name in ("train.txt", "test.txt"))
    listed = {"train": train, "val": [frame for frame in train if frame in VALIDATION_FRAMES], "test": test}
    return Source(
        title="NYU Depth v2 (a re-encoded copy)",  # the official file has no JPEG in it
        taxonomy=NYUV2,
        kind="frames",
        readers={
            split: [partial(_read_frame, root, f"{frame:04}") for frame in frames]
            for split, frames in without_overlaps(listed, root).items()
        },
        official_sizes=OFFICIAL_SIZES,
    )


def _read_frame(root: Path, name: str) -> Sample:
    size = FRAME_SHAPE[::-1]
    labels_file = root / "label40" / f"{name}.png"
    colors = read_image(root / "rgb" / f"{name}.jpg", size, ("RGB",), "8-bit RGB")
    millimetres = read_image(root / "depth" / f"{name}.png", size, ("I;16",), "16-bit grey, in millimetres")
    labels = read_image(labels_file, size, ("L", "P", "I;16"), "one channel of class numbers")
    if labels.max() > len(NYUV2.classes):
        raise InputError(f"{labels_file}: label {labels.max()} is out of range, expected 0 (unlabelled) to 40")
    return Sample(
        name=name,
        depth=millimetres[CROP] / np.float32(1000),
        intrinsics=CROPPED_CAMERA,
        colors=colors[CROP].reshape(-1, 3),
        labels=labels[CROP].astype(np.int16).ravel() - 1,
    )
