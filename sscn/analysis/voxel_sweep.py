"""What each size of voxel makes of a sample, before any network sees it."""

from typing import NamedTuple

import numpy as np

from sscn.analysis.scores import Scorer
from sscn.data.dataset import Kind
from sscn.data.extents import box_centre
from sscn.data.sample import UNLABELLED, Sample
from sscn.data.taxonomy import Taxonomy
from sscn.sparse.voxels import voxelize

_ACROSS = (4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 256)
_METRES = (1, 0.5, 0.3, 0.2, 0.1, 0.05, 0.04, 0.03, 0.02, 0.01)


class Ladder(NamedTuple):
    """Resolutions from coarse to fine, as users count them, and the voxel size that each stands for."""

    in_metres: bool
    sizes: dict[float, float]


class Step(NamedTuple):
    sites: int
    neighbours: float
    """The mean number of active sites among the 26 around one."""
    accuracy_lost: float | None
    """In percent, if every point gets its voxel's commonest label. No network on this grid can lose less."""
    miou_lost: float | None
    """By those same labels, for a shape."""


class Voxels(NamedTuple):
    centres: np.ndarray
    labels: np.ndarray | None
    """The commonest in each voxel."""
    step: Step


def ladder_for(sample: Sample, kind: Kind) -> Ladder:
    """Metres for a scene. For a shape, or a cloud in other units, the paper's S: voxels across its sphere."""
    diameter = 2 * float(np.sqrt(np.square(_centred(sample)[0]).sum(axis=1).max(initial=0))) or 1.0
    if kind != "shapes" and 2 <= diameter <= 500:
        return Ladder(True, {size: size for size in _METRES})
    return Ladder(False, {across: diameter / across for across in _ACROSS})


def voxels_of(sample: Sample, taxonomy: Taxonomy, voxel_size: float) -> Voxels:
    points, centre = _centred(sample)
    x, rows = voxelize(points, voxel_size=voxel_size)
    site_of_point, centres = rows.numpy(), (x.sites.coords[1:].T + 0.5) * voxel_size + centre
    neighbours = (x.sites.neighbours(3).pair_count - len(x)) / max(len(x), 1)
    if sample.labels is None or sample.labels.max(initial=UNLABELLED) == UNLABELLED:
        return Voxels(centres, None, Step(len(x), neighbours, None, None))
    commonest = _commonest(site_of_point, sample.labels[sample.usable], len(x), len(taxonomy.classes))
    best, scorer = sample.labels.copy(), Scorer(taxonomy)  # a hole in the depth map is no fault of the voxels
    best[sample.usable] = commonest[site_of_point]
    scorer.add(sample, best)
    scores = scorer.scores()
    miou_lost = None if scores.instance_miou is None else 100 - scores.instance_miou
    return Voxels(centres, commonest, Step(len(x), neighbours, 100 - scores.pixel_accuracy, miou_lost))


def _centred(sample: Sample) -> tuple[np.ndarray, np.ndarray]:
    axes = np.ascontiguousarray(sample.points[sample.usable].T)
    centre = box_centre(axes)
    return (axes - centre).T, centre[:, 0]


def _commonest(site_of_point: np.ndarray, labels: np.ndarray, sites: int, classes: int) -> np.ndarray:
    pairs, counts = np.unique((site_of_point * classes + labels)[labels != UNLABELLED], return_counts=True)
    site, label = np.divmod(pairs[np.argsort(counts, kind="stable")], classes)
    commonest = np.full(sites, UNLABELLED, labels.dtype)
    commonest[site] = label  # of several for one site, the last stays
    return commonest
