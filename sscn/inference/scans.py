"""Label a user's file, of any size: bring it to the model's units and pose, and keep within memory."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sscn.data.formats import Scan
from sscn.data.sample import UNLABELLED, Sample
from sscn.errors import InputError
from sscn.inference.card import MAX_VIEWS, Card
from sscn.inference.orientation import upright_rotations
from sscn.inference.segmenter import Labelling, Segmenter
from sscn.inference.tiles import infer_in_tiles

_NAME = "the input"  # it seeds the views, and is what `Segmenter.predict` calls an array
_WIDEST_ROOM = 60  # metres. In inches, centimetres or millimetres, every room is wider.
_PATCH_METRES, _PATCH_POINTS = 6, 60_000
_USUAL_POSE = 0.05  # by which a room upside down must beat one that is not, in mean confidence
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
    if views is not None and not 1 <= views <= MAX_VIEWS:
        raise InputError(f"--views is from 1 to {MAX_VIEWS}, not {views}.")
    if up is not None:
        upright_rotations(up)


def label_scan(
    segmenter: Segmenter,
    scan: Scan,
    *,
    category: str | None = None,
    views: int | None = None,
    up: str | None = None,
    units: str | None = None,
) -> ScanLabels:
    """`up` and `units` are what the user has set. The labels do not depend on the file's name or format."""
    card = segmenter.card
    sample, up = posed_sample(segmenter, scan, category=category, up=up, units=units)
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


def posed_sample(
    segmenter: Segmenter, scan: Scan, *, category: str | None = None, up: str | None = None, units: str | None = None
) -> tuple[Sample, str | None]:
    """What to hand to `Segmenter.infer`: the sample in the model's units, and `up`."""
    card = segmenter.card
    if "color" in card.input.features and scan.colors is None:
        raise InputError(f"This model needs colours, and {scan.name} has none.")
    if card.input.layout in ("pixels", "flat") and scan.depth is None:
        raise InputError(f"This model labels RGB-D frames, and {scan.name} is a {scan.kind}.")
    sample = replace(_in_model_units(card, scan, units), name=_NAME, category=category)
    if scan.depth is None and _labels_rooms(card):
        low, high = np.nanpercentile(_some(sample.points[scan.valid], _PATCH_POINTS), [1, 99], axis=0)
        if not (units or scan.units) and (high - low).max() > _WIDEST_ROOM:
            raise InputError(
                f"{scan.name} is {(high - low).max():,.0f} units across, and this model labels rooms in metres. "
                "Give the file's units, as in --units mm or --units m."
            )
        up = up or scan.up or _up_in_room(segmenter, sample.subset(sample.usable), high - low)
    return sample, up


def with_enough_points(card: Card, scan: Scan, units: str | None, seed: int) -> Scan:
    """A mesh drawn densely enough to leave no voxel of its surface empty, if the model's voxels have a fixed size."""
    if scan.mesh is None or card.input.layout != "metric":
        return scan
    scale = np.ptp(_in_model_units(card, scan, units).points) / np.ptp(scan.points)
    voxels = scan.mesh.areas.sum() * (scale / card.input.voxel_size) ** 2
    count = int(min(_MESH_POINTS_PER_VOXEL * voxels, _MOST_MESH_POINTS))
    return scan.with_surface(scan.mesh, count, seed) if count > len(scan) else scan


def _labels_rooms(card: Card) -> bool:
    return card.protocol == "nyuv2" and card.input.layout == "metric"


def _in_model_units(card: Card, scan: Scan, units: str | None) -> Sample:
    """A model of the user's own data set takes a file as it took that set's files, whatever the file says."""
    if units and scan.depth is None:
        scan = replace(scan, units=units)
    return scan.sample(metres=_labels_rooms(card) or (bool(units) and card.input.layout == "metric"))


def _some(values: np.ndarray, count: int) -> np.ndarray:
    return values if len(values) <= count else values[np.random.default_rng(0).choice(len(values), count, False)]


def _up_in_room(segmenter: Segmenter, room: Sample, extent: np.ndarray) -> str:
    """Rooms are lower than they are wide. What that leaves open goes to the pose in which the network is surest."""
    axes = [axis for axis, size in zip("yz", extent[1:], strict=True) if size <= 1.25 * extent[1:].min()]
    some = room.subset(_some(np.arange(len(room)), 10 * _PATCH_POINTS))
    distance = np.abs(some.points - np.median(some.points, axis=0)).max(axis=1)
    patch = some.subset(_some(np.flatnonzero(distance < distance.min() + _PATCH_METRES / 2), _PATCH_POINTS))
    sureness = {
        sign + axis: segmenter.infer(patch, 1, up=sign + axis).confidence.mean() - _USUAL_POSE * bool(sign)
        for axis in axes
        for sign in ("", "-")
    }
    return max(sureness, key=sureness.__getitem__)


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
