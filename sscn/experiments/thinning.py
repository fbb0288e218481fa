"""The random part of a sample that one step of training sees."""

from dataclasses import replace

import numpy as np

from sscn.data.sample import Sample
from sscn.experiments.config import Config

_PATCHES = 10  # along each side of a frame


def random_part(sample: Sample, config: Config, random: np.random.Generator) -> Sample:
    """A setting that is off draws nothing, so a stored run from before it resumes on the same numbers."""
    augmentation, stride = config.augmentation, config.training.pixel_stride
    if stride > 1:
        sample = sample.window(*(slice(start, None, stride) for start in random.integers(stride, size=2).tolist()))
    if augmentation.crop and sample.depth is not None:
        sample = sample.window(*(_stretch_of(size, augmentation.crop, random) for size in sample.depth.shape))
    if augmentation.dropout:
        sample = _with_gaps(sample, random.uniform(0, augmentation.dropout), random)
    return sample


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
