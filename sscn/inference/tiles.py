"""Label a scene that is too large for one pass, in overlapping tiles."""

from collections.abc import Iterator

import numpy as np

from sscn.data.formats.units import metres_per_unit
from sscn.data.sample import UNLABELLED, Sample
from sscn.inference.card import Card
from sscn.inference.segmenter import Labelling, Segmenter
from sscn.sparse.voxels import voxelize

TILE_SITES = 400_000
TILE_POINTS = 2_000_000
_OVERLAP = 32  # voxels


def voxel_side(card: Card, units: str | None) -> float:
    """In these units; without any, in those of the model's training files."""
    return card.input.voxel_size / metres_per_unit(units or card.units or "m")


def infer_in_tiles(segmenter: Segmenter, scene: Sample, views: int | None, up: str | None) -> Labelling:
    """For the metric layout. A scene that fits one tile gets exactly the labels of `Segmenter.infer`."""
    if len(scene) <= TILE_SITES:
        return segmenter.infer(scene, views, up=up)
    cloud = scene.subset(scene.usable)
    sites, member, site_of_point = _voxels(cloud.points, voxel_side(segmenter.card, scene.units))
    if len(sites) <= TILE_SITES and len(cloud) <= TILE_POINTS:
        return segmenter.infer(scene, views, up=up)
    # With the outermost points in every tile, each has the scene's centre, floor and grid.
    outermost = np.concatenate([cloud.points.argmin(axis=0), cloud.points.argmax(axis=0)])
    labels, confidence = np.empty(len(cloud), np.int64), np.empty(len(cloud), np.float32)
    for own, seen in _tiles(sites, np.ones(len(sites), bool), np.ones(len(sites), bool)):
        shown = seen[site_of_point]
        shown &= np.random.default_rng(0).random(len(cloud), np.float32) < TILE_POINTS / shown.sum()
        shown[member[seen]] = shown[outermost] = True
        found = segmenter.infer(cloud.subset(np.flatnonzero(shown)), views, up=up)
        # A point that was left out takes the label of one in its voxel.
        points = np.flatnonzero(own[site_of_point])
        rows = (np.cumsum(shown) - 1)[np.where(shown[points], points, member[site_of_point[points]])]
        labels[points], confidence[points] = found.labels[rows], found.confidence[rows]
    result = found._replace(labels=np.full(len(scene), UNLABELLED), confidence=np.zeros(len(scene), np.float32))
    result.labels[scene.usable], result.confidence[scene.usable] = labels, confidence
    return result


def _voxels(points: np.ndarray, size: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The active sites, one point of each, and each point's site."""
    x, rows = voxelize(points, voxel_size=size)
    site_of_point, member = rows.numpy(), np.empty(len(x), np.int64)
    member[site_of_point] = np.arange(len(points))
    return x.sites.coords[1:].T, member, site_of_point


def _tiles(sites: np.ndarray, own: np.ndarray, seen: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Masks over the sites: those that a tile labels, and those that it sees. Halved along the longest axis."""
    if not own.any():
        return
    low, high = sites[own].min(axis=0), sites[own].max(axis=0)
    overlap = min(_OVERLAP, (high - low).max() // 8)
    seen = seen & ((low - overlap <= sites) & (sites <= high + overlap)).all(axis=1)
    if seen.sum() <= TILE_SITES:
        yield own, seen
        return
    axis = (high - low).argmax()
    below = sites[:, axis] <= (low[axis] + high[axis]) // 2
    yield from _tiles(sites, own & below, seen)
    yield from _tiles(sites, own & ~below, seen)
