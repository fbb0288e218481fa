"""NYU Depth v2 with 40 classes, from the official `.mat` file or from folders of images."""

from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from sscn.data.files import Place, children, find_folder, reading
from sscn.data.nyuv2_facts import CLASS_OF_RAW, FRAMES, OFFICIAL_FRAMES, TEST_FRAMES, VALIDATION_FRAMES
from sscn.data.official_files import read_image, read_integers, whole_numbers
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

MAT_FILE = "nyu_depth_v2_labeled.mat"
OFFICIAL_SIZES = {split: len(frames) for split, frames in OFFICIAL_FRAMES.items()}
_TITLE = "NYU Depth v2"
_MAT_SHAPES = {"images": (3, 640, 480), "depths": (640, 480), "labels": (640, 480)}  # per frame; width comes first
_FARTHEST_METRES = 65.535  # the store holds 16-bit millimetres


def nyuv2_source(path: Path) -> Source:
    if path.suffix.lower() == ".mat" and not path.is_dir():
        return _from_mat(path)
    root = find_folder(path, ("label40", MAT_FILE))
    if not (root / MAT_FILE).exists():
        return _from_images(root)
    if not isinstance(root, Path):
        raise InputError(f"{path}: unpack {MAT_FILE} first; it cannot be read frame by frame inside a zip")
    return _from_mat(root / MAT_FILE)


def _source(title: str, listed: dict[str, list[int]], root: Place, read: Callable[[int], Sample]) -> Source:
    listed = listed | {"val": [frame for frame in listed["train"] if frame in VALIDATION_FRAMES]}
    kept = without_overlaps({split: frames for split, frames in listed.items() if frames or split == "train"}, root)
    return Source(
        title=title,
        taxonomy=NYUV2,
        kind="frames",
        readers={split: [partial(read, frame) for frame in frames] for split, frames in kept.items()},
        complete=[split for split, frames in kept.items() if set(frames) == OFFICIAL_FRAMES[split]],
    )


def _split_of(present: Collection[int], root: Place) -> dict[str, list[int]]:
    """As a `splits.mat` beside the data has it, or else the official split."""
    listed = {"train": [frame for frame in FRAMES if frame not in TEST_FRAMES], "test": sorted(TEST_FRAMES)}
    if (path := root / "splits.mat").exists():
        from scipy.io import loadmat

        with reading(path), path.open("rb") as file:
            try:
                content = loadmat(file)
                numbers = {split: content[f"{split}Ndxs"].astype(float).ravel() for split in listed}
            except Exception as error:  # scipy raises half a dozen kinds
                raise InputError(
                    "expected trainNdxs and testNdxs; without this file, the split is the official one"
                ) from error
        listed = {split: whole_numbers(frames, FRAMES, "frame", path).tolist() for split, frames in numbers.items()}
    return {split: [frame for frame in frames if frame in present] for split, frames in listed.items()}


def _frame(number: int, colors: np.ndarray, metres: np.ndarray, classes: np.ndarray) -> Sample:
    return Sample(
        name=f"{number:04}",
        depth=metres[CROP],
        intrinsics=CROPPED_CAMERA,
        colors=colors[CROP].reshape(-1, 3),
        labels=classes[CROP].astype(np.int16).ravel() - 1,
    )


def _from_mat(path: Path) -> Source:
    import h5py

    with reading(path):
        path.open("rb").close()  # for the plain reason, if it is missing or forbidden
        try:
            file = h5py.File(path, "r", locking=False, rdcc_nbytes=2**26)  # a chunk may hold many frames
        except OSError as error:
            raise InputError(f"not a whole MATLAB 7.3 file, as {MAT_FILE} is ({error})") from error
        arrays = {name: file.get(name) for name in _MAT_SHAPES}
        for name, array in arrays.items():
            shape = getattr(array, "shape", None)
            if not shape or shape != (len(arrays["images"]), *_MAT_SHAPES[name]):
                found = f"has shape {shape}" if shape else "is missing"
                raise InputError(f"{name!r} {found}, expected (frames, {', '.join(map(str, _MAT_SHAPES[name]))})")
        if arrays["images"].dtype != np.uint8 or len(arrays["images"]) > len(FRAMES):
            raise InputError(f"expected at most {len(FRAMES):,} images of 8 bits")
    listed = _split_of(FRAMES[: len(arrays["images"])], path.parent)
    return _source(_TITLE, listed, path, partial(_read_mat_frame, path, arrays))


def _read_mat_frame(path: Path, arrays: dict[str, Any], number: int) -> Sample:
    with reading(path):
        colors, metres, raw = (arrays[name][number - 1].T for name in _MAT_SHAPES)
        metres = np.where(np.isfinite(metres) & (metres > 0), metres, 0)
        if metres.max() > _FARTHEST_METRES:
            raise InputError(f"frame {number} has a depth of {metres.max():g}, expected metres")
    raw = whole_numbers(raw, range(len(CLASS_OF_RAW)), f"frame {number}'s label", path)
    return _frame(number, colors, metres, CLASS_OF_RAW[raw])


def _from_images(root: Place) -> Source:
    lists = {split: root / f"{split}.txt" for split in ("train", "test")}
    if any(path.exists() for path in lists.values()):
        listed = {split: read_integers(path, FRAMES, "frame").tolist() for split, path in lists.items()}
    else:
        present = {int(file.stem) for file in children(root / "label40") if file.stem.isdecimal()}
        if 0 in present:
            raise InputError(f"{root}: the frames are numbered from 0, and the official split numbers them from 1")
        listed = _split_of(present, root)
    is_jpeg = any(file.suffix == ".jpg" for file in children(root / "rgb"))
    title = f"{_TITLE} (a re-encoded copy)" if is_jpeg else _TITLE  # the official file has no JPEG in it
    return _source(title, listed, root, partial(_read_images, root, ".jpg" if is_jpeg else ".png"))


def _read_images(root: Place, color_suffix: str, number: int) -> Sample:
    size, name = FRAME_SHAPE[::-1], f"{number:04}"
    labels_file = root / "label40" / f"{name}.png"
    colors = read_image(root / "rgb" / f"{name}{color_suffix}", size, ("RGB",), "8-bit RGB")
    millimetres = read_image(root / "depth" / f"{name}.png", size, ("I;16",), "16-bit grey, in millimetres")
    labels = read_image(labels_file, size, ("L", "P", "I;16"), "one channel of class numbers")
    if labels.max() > len(NYUV2.classes):
        raise InputError(f"{labels_file}: label {labels.max()} is out of range, expected 0 (unlabelled) to 40")
    return _frame(number, colors, millimetres / np.float32(1000), labels)
