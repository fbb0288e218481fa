"""The random part of a sample that one step of training sees."""

from dataclasses import replace

import numpy as np

from sscn.data.sample import Sample
from sscn.experiments.config import Config

_PATCHES = 10  # along each side of a frame
_DRAWN = 2000  # points, among which a window's class is chosen


def random_part(sample: Sample, config: Config, random: np.random.Generator) -> Sample:
    """A setting that is off draws nothing, so a stored run from before it resumes on the same numbers."""
    augmentation, stride = config.augmentation, config.training.pixel_stride
    if stride > 1:
        sample = sample.window(*(slice(start, None, stride) for start in random.integers(stride, size=2).tolist()))
    if augmentation.crop and sample.depth is not None:
        sample = sample.window(*(_stretch_of(size, augmentation.crop, random) for size in sample.depth.shape))
    if config.training.window:
        sample = _column(sample, config.training.window * config.input.voxel_size, random)
    if augmentation.dropout:
        sample = _with_gaps(sample, random.uniform(0, augmentation.dropout), random)
    return sample


def _column(scan: Sample, side: float, random: np.random.Generator) -> Sample:
    """Around a point of a random class, so that rare ones are seen often; but within the scan, so that it is full."""
    assert scan.labels is not None
    drawn = random.integers(len(scan), size=_DRAWN)
    classes = np.unique(scan.labels[drawn])
    wanted = random.choice(classes[classes >= 0]) if classes[-1] >= 0 else classes[0]
    centre, inside = scan.points[drawn[scan.labels[drawn] == wanted][0]], np.ones(len(scan), bool)
    for axis in (0, 2):
        values = np.ascontiguousarray(scan.points[:, axis])
        start = max(min(centre[axis] - side * random.uniform(0.1, 0.9), values.max() - side), values.min())
        inside &= (values >= start) & (values <= start + side * 1.001)
    return scan if inside.all() else scan.subset(np.flatnonzero(inside))


def _stretch_of(size: int, crop: float, random: np.random.Generator) -> slice:
    cut = int(size * random.uniform(0, crop))
    start = int(random.integers(cut + 1))
    return slice(start, start + size - cut)


def _with_gaps(sample: Sample, share: float, random: np.random.Generator) -> Sample:
    if sample.depth is None:
        return sample.subset(np.flatnonzero(random.random(len(sample)) >= share))
    rows, columns = (np.arange(size) * _PATCHES // size for size in sample.depth.shape)
    kept = random.random((_PATCHES, _PATCHES)) >= share
    return replace(sample, depth=sample.depth * kept[rows][:, columns])
