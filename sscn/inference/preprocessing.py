"""From samples to a network's input. Training, evaluation and prediction all come through here.

Arrays are axis-major, `(3, P)`, so that NumPy's loops run along the points.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from sscn.data.extents import box_centre, middle
from sscn.data.nyuv2 import NYU_CAMERA
from sscn.data.sample import Sample
from sscn.inference.card import ON_A_GRID, Card, Feature, Input
from sscn.inference.ground import height_above_ground
from sscn.inference.levelling import floor_height, levelling
from sscn.inference.views import View, evaluation_view
from sscn.sparse.normals import normal_planes
from sscn.sparse.sites import check_range
from sscn.sparse.tensor import SparseTensor
from sscn.sparse.voxels import merge_points

_SHIFT = 256  # voxels: enough to put a sample anywhere among the windows of eight halvings
_SCENE_UNIT = 2.0  # metres, to bring a room's positions near [-1, 1]
_HEIGHT_UNIT = 50  # voxels, above the ground nearby: a room's 2 m at 4 cm, and as useful on a landscape


@dataclass(frozen=True)
class Cloud:
    """A sample's usable points, as far as they do not depend on the view."""

    sample: Sample
    voxels: np.ndarray  # in voxel units, around the origin
    positions: np.ndarray | None  # the true geometry, near [-1, 1], if a feature needs it

    def __len__(self) -> int:
        return self.voxels.shape[1]

    def turned(self, rotation: np.ndarray) -> "Cloud":
        if np.array_equal(rotation, np.eye(3)):
            return self
        positions = None if self.positions is None else _transformed(rotation, self.positions)
        return Cloud(self.sample, _transformed(rotation, self.voxels), positions)

    def subset(self, index: np.ndarray) -> "Cloud":
        """Some of the points, at the place and scale of all."""
        usable = self.sample.usable
        sample = self.sample.subset(index if isinstance(usable, slice) else usable[index])
        return Cloud(sample, self.voxels[:, index], None if self.positions is None else self.positions[:, index])


class Batch(NamedTuple):
    x: SparseTensor
    site_of_point: Tensor
    spans: list[slice]  # each sample's points
    samples: list[Sample]


def prepare(card: Card, sample: Sample) -> Cloud:
    settings = card.input
    card.check_reads(sample.name, sample.depth is not None, sample.colors is not None)
    usable = sample.usable
    needs_positions = not {"position", "height", "normals"}.isdisjoint(settings.features)
    if settings.layout == "sphere":
        centred = _centred(sample.points[usable].T)
        centred /= max(centred.max(initial=0), np.finfo(np.float32).tiny)  # so that the squares stay in range
        centred /= np.sqrt(np.square(centred).sum(axis=0).max(initial=1))
        return Cloud(sample, centred * np.float32(settings.scale / 2), centred if needs_positions else None)
    metres = None
    if settings.layout == "metric" or needs_positions:
        points = sample.points[usable].T
        metres = _centred(points, card.units is not None) if sample.depth is None else np.ascontiguousarray(points)
        if settings.level and sample.depth is not None:
            metres = _transformed(levelling(sample), metres)
    unscaled = metres if metres is not None and settings.layout == "metric" else _pixels(sample)[:, usable]
    voxels = unscaled / np.float32(settings.voxel_size)
    check_range(voxels, f"The points of {sample.name}")
    return Cloud(sample, voxels, None if metres is None else metres / np.float32(_SCENE_UNIT))


def make_batch(card: Card, clouds: Sequence[Cloud], views: Sequence[View]) -> Batch:
    features, dim = card.input.features, 2 if card.model.family == "dense-2d" else 3
    spans = [slice(*ends) for ends in pairwise(accumulate(map(len, clouds), initial=0))]
    coords = np.empty((1 + dim, spans[-1].stop), np.int64)
    # Per point: 1, colour, position, height. Those not asked for stay out of the average, and untouched.
    point_planes = np.empty((8, spans[-1].stop), np.float32)
    for index, (cloud, view, span) in enumerate(zip(clouds, views, spans, strict=True)):
        coords[0, span] = index
        if len(cloud):
            np.floor(_place(card, cloud, view)[:dim], out=coords[1:, span], casting="unsafe")
            _fill_point_planes(point_planes[:, span], card.input, cloud, view)
    rows = [row for feature in features for row in _ROWS.get(feature, ())] or [0]
    x, site_of_point = merge_points(coords, torch.stack([torch.from_numpy(point_planes[row]) for row in rows], dim=1))

    parts, used = [], 0
    for feature in features:
        if feature == "density":
            parts.append(torch.from_numpy(_density(x, site_of_point.numpy())))
        elif feature == "normals":
            parts.append(torch.from_numpy(normal_planes(x.sites, point_planes[4:7], site_of_point.numpy())))
        else:
            parts.append(x.values[:, used : used + len(_ROWS[feature])])
            used += len(_ROWS[feature])
    x = x if used == card.input.planes else x.with_values(torch.cat(parts, dim=1))
    return Batch(x, site_of_point, spans, [cloud.sample for cloud in clouds])


def first_view(card: Card, clouds: Sequence[Cloud]) -> SparseTensor:
    """The input on which costs are counted and times are taken."""
    return make_batch(card, clouds, [evaluation_view(card, cloud.sample.name, 0) for cloud in clouds]).x


_ROWS: dict[Feature, tuple[int, ...]] = {"one": (0,), "color": (1, 2, 3), "position": (4, 5, 6), "height": (7,)}


def _fill_point_planes(planes: np.ndarray, settings: Input, cloud: Cloud, view: View) -> None:
    planes[0] = 1
    if "color" in settings.features and cloud.sample.colors is not None:
        gains = (view.gains[:, None] / 127.5).astype(np.float32)
        np.multiply(cloud.sample.colors[cloud.sample.usable].T, gains, out=planes[1:4])
        planes[1:4] -= 1
    if cloud.positions is not None:
        planes[4:7] = _transformed(view.matrix, cloud.positions)
        if settings.ground:
            voxel = settings.voxel_size / _SCENE_UNIT
            planes[7] = height_above_ground(planes[4:7], settings.ground * voxel) / np.float32(_HEIGHT_UNIT * voxel)
        else:
            np.subtract(planes[5], floor_height(planes[5]) if settings.level else planes[5].min(), out=planes[7])


def _place(card: Card, cloud: Cloud, view: View) -> np.ndarray:
    """The points on the grid, in voxel units."""
    points = _transformed(view.matrix, cloud.voxels)
    if card.input.layout == "flat":
        points[2] = 0
    if card.model.family not in ON_A_GRID:
        shift = view.shift * _SHIFT
    elif card.input.layout != "sphere":
        shift = view.shift - points.min(axis=1) + 1e-3
    else:
        low, room = points.min(axis=1), card.input.scale - 0.02
        extent = points.max(axis=1) - low
        shrink = min(1.0, room / max(float(extent.max()), 1e-6))  # a stretched shape must still fit
        points *= np.float32(shrink)
        shift = view.shift * (room - extent * shrink) - low * shrink + 0.01
    points += shift.astype(np.float32)[:, None]
    return points


def _transformed(matrix: np.ndarray, points: np.ndarray) -> np.ndarray:
    return np.einsum("ij,jp->ip", matrix, points)  # not `@`, which would wake BLAS threads beside torch's


def _centred(points: np.ndarray, on_bulk: bool = False) -> np.ndarray:
    """Centred in the points' own precision, which may be a survey's, and only then made float32."""
    points = np.array(points, np.result_type(points, np.float32), order="C")
    points -= middle(points.T)[:, None] if on_bulk and points.size else box_centre(points)
    return points.astype(np.float32, copy=False)


def _pixels(sample: Sample) -> np.ndarray:
    """Column, row and depth in centimetres, as NYU's camera would see them. Y is up and depth along -Z, as ever."""
    assert sample.depth is not None and sample.intrinsics is not None
    camera, (height, width) = sample.intrinsics, sample.depth.shape
    pixels = np.empty((3, height, width), np.float32)
    pixels[0] = (np.arange(width) - camera.cx) * (NYU_CAMERA.fx / camera.fx)
    pixels[1] = ((camera.cy - np.arange(height)) * (NYU_CAMERA.fy / camera.fy))[:, None]
    np.multiply(sample.depth, -100, out=pixels[2])
    return pixels.reshape(3, -1)


def _density(x: SparseTensor, site_of_point: np.ndarray) -> np.ndarray:
    """Points per voxel, scaled to a mean of 1 in each sample."""
    counts, sample = np.bincount(site_of_point, minlength=len(x)), x.sites.coords[0]
    return (counts * np.bincount(sample)[sample] / np.bincount(sample, counts)[sample]).astype(np.float32)[:, None]
