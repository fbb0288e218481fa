"""Label a user's file, of any size: bring it to the model's units and pose, and keep within memory."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sscn.data.axes import axis_name
from sscn.data.extents import bulk, middle
from sscn.data.formats import Scan
from sscn.data.sample import UNLABELLED, Sample
from sscn.errors import InputError
from sscn.inference.arrays import UNNAMED
from sscn.inference.card import Card
from sscn.inference.segmenter import Labelling, Segmenter
from sscn.inference.tiles import infer_in_tiles, voxel_side

_WIDEST_ROOM = 60  # metres. In inches, centimetres or millimetres, every room is wider.
_PATCH_METRES, _PATCH_POINTS = 6, 60_000
_ABOUT_AS_LONG = 1.25
_FRAME_PIXELS = 1_000_000
_MESH_POINTS_PER_VOXEL, _MOST_MESH_POINTS = 8, 5_000_000


class ScanLabels(NamedTuple):
    labels: np.ndarray
    """(N,); -1 for invalid points."""
    confidence: np.ndarray
    category: str | None
    up: str | None
    """The file's axis that was taken as vertical, if the model depends on one."""
    rotation: np.ndarray


def check_request(card: Card, category: str | None, views: int | None, up: str | None) -> None:
    """Faults that are no file's, and would otherwise be reported for each."""
    if category is not None:
        card.taxonomy.category(category)
    card.checked_views(views)
    if up is not None:
        axis_name(up)


def label_scan(
    segmenter: Segmenter, scan: Scan, *, category: str | None = None, views: int | None = None, up: str | None = None
) -> ScanLabels:
    """`up` is what the user has set. The labels do not depend on the file's name."""
    card = segmenter.card
    sample = replace(scan.sample(category), name=UNNAMED)
    check_fit(card, scan)
    up = up or default_up(segmenter, scan)
    if sample.depth is not None:
        found = _infer_frame(segmenter, sample, views)
    elif card.input.layout == "metric":
        found = infer_in_tiles(segmenter, sample, views, up)
    else:
        found = segmenter.infer(sample, views, up=up)
    upright = sample.depth is None and card.protocol != "rotated"
    axis = int(np.abs(found.rotation[1]).argmax())
    up = ("-" if found.rotation[1, axis] < 0 else "") + "xyz"[axis] if upright else None
    return ScanLabels(found.labels, found.confidence, found.category, up, found.rotation)


def check_fit(card: Card, scan: Scan) -> None:
    """Refuses a scan of which this model could only make nonsense."""
    card.check_reads(scan.name, scan.depth is not None, scan.colors is not None)
    if _labels_rooms(card) and scan.units is None and (width := bulk(scan.points[scan.valid]).max()) > _WIDEST_ROOM:
        raise InputError(
            f"{scan.name} is {width:,.0f} units across, and this model labels rooms in metres. "
            "Give the file's units, as in --units mm or --units m."
        )


def default_up(segmenter: Segmenter, scan: Scan) -> str | None:
    """For a model of rooms. Other models find the axis, need none, or have that of their training files."""
    if scan.depth is not None or not _labels_rooms(segmenter.card):
        return None
    if scan.up is not None:
        return scan.up
    room = scan.sample().subset(_some(np.flatnonzero(scan.valid), 10 * _PATCH_POINTS))
    # Rooms are lower than they are wide. Only a camera's cloud, all of it in front along Z, may have Y pointing down.
    sizes = dict(zip("yz", bulk(room.points)[1:], strict=True))
    axes = [axis for axis, size in sizes.items() if size <= _ABOUT_AS_LONG * min(sizes.values())]
    if 0 < room.points[:, 2].min() < _PATCH_METRES and room.points[:, 1].min() < 0 and "y" in axes:
        axes.append("-y")
    if len(axes) == 1:
        return axes[0]
    distance = np.abs(room.points - middle(room.points)).max(axis=1)
    patch = room.subset(_some(np.flatnonzero(distance < distance.min() + _PATCH_METRES / 2), _PATCH_POINTS))
    return max(axes, key=lambda axis: segmenter.infer(replace(patch, name=UNNAMED), 1, up=axis).confidence.mean())


def with_enough_points(card: Card, scan: Scan, seed: int) -> Scan:
    """A mesh drawn densely enough to leave no voxel of its surface empty, if the model's voxels have a fixed size."""
    if scan.mesh is None or card.input.layout != "metric":
        return scan
    voxels = scan.mesh.areas.sum() / voxel_side(card, scan.units) ** 2
    count = int(min(_MESH_POINTS_PER_VOXEL * voxels, _MOST_MESH_POINTS))
    return scan.with_surface(scan.mesh, count, seed) if count > len(scan) else scan


def _labels_rooms(card: Card) -> bool:
    return card.protocol == "nyuv2" and card.input.layout == "metric"


def _some(rows: np.ndarray, count: int) -> np.ndarray:
    return rows if len(rows) <= count else np.random.default_rng(0).choice(rows, count, replace=False)


def _infer_frame(segmenter: Segmenter, frame: Sample, views: int | None) -> Labelling:
    """A photograph has many pixels to a voxel, so blocks of them share the label of one."""
    assert frame.depth is not None
    step = int(np.sqrt(len(frame) / _FRAME_PIXELS))
    if step < 2:
        return segmenter.infer(frame, views)
    from scipy.ndimage import distance_transform_edt

    small = frame.window(slice(None, None, step), slice(None, None, step))
    assert small.depth is not None
    found = segmenter.infer(small, views)
    nearest = distance_transform_edt(small.depth == 0, return_distances=False, return_indices=True)
    rows, columns = (np.arange(size) // step for size in frame.depth.shape)
    source = np.ravel_multi_index(tuple(nearest), small.depth.shape)[np.ix_(rows, columns)].ravel()
    measured = frame.depth.ravel() > 0
    return found._replace(
        labels=np.where(measured, found.labels[source], UNLABELLED), confidence=found.confidence[source] * measured
    )
