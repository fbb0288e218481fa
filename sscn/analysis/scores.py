"""Scores of predicted labels, in percent, on the original points or pixels. Unlabelled ones are left out."""

from collections import defaultdict

import numpy as np
from pydantic import BaseModel

from sscn.data.sample import Sample
from sscn.data.taxonomy import Taxonomy


class MeanScores(BaseModel, frozen=True):
    instance_miou: float | None
    """The mean over shapes of the mean IoU of their category's parts. None for data without categories."""
    class_miou: float
    """The mean over categories of their shapes' scores. Without categories, the mean of `class_iou`."""
    pixel_accuracy: float
    """The share of labelled points or pixels that are right."""
    by_class: bool = False
    """Class mIoU is the headline, as for users' own scans, where a few classes often hold most of the points."""

    @property
    def headline(self) -> float:
        if self.by_class:
            return self.class_miou
        return self.pixel_accuracy if self.instance_miou is None else self.instance_miou


class Scores(MeanScores, frozen=True):
    class_iou: dict[str, float | None]
    """Over all points of all samples. None for a class that is neither present nor predicted."""
    category_miou: dict[str, float]
    confusion: list[list[int]]
    """Rows are the truth, and columns the prediction."""
    per_sample: dict[str, float]
    """Each shape's mIoU, each frame's accuracy, or each scan's class mIoU."""


def headline_name(taxonomy: Taxonomy) -> str:
    return "class mIoU" if taxonomy.codes else "instance mIoU" if taxonomy.categories else "pixel accuracy"


class Scorer:
    def __init__(self, taxonomy: Taxonomy) -> None:
        self._taxonomy = taxonomy
        self._size = len(taxonomy.classes) + 1  # index 0 is for -1: no label, or no prediction
        self._counts = np.zeros((self._size, self._size), np.int64)
        self._per_sample: dict[str, float] = {}
        self._by_category: dict[str, list[float]] = defaultdict(list)

    def add(self, sample: Sample, prediction: np.ndarray) -> float:
        """Returns the sample's own score. A labelled point without a prediction counts as wrong."""
        assert sample.labels is not None
        cells = (sample.labels.astype(np.int64) + 1) * self._size + prediction + 1
        counts = np.bincount(cells, minlength=self._size**2).reshape(self._size, -1)
        counts[0] = 0
        self._counts += counts
        if self._taxonomy.codes:
            score = float(np.nanmean(_iou(counts))) if counts.any() else 0.0
        elif sample.category is None:
            score = _accuracy(counts)
        else:
            # A part that is absent from both the truth and the prediction scores in full.
            score = float(np.nan_to_num(_iou(counts)[self._taxonomy.category(sample.category).parts], nan=100).mean())
            self._by_category[sample.category].append(score)
        self._per_sample[sample.name] = score
        return score

    def scores(self) -> Scores:
        iou = _iou(self._counts)
        categories = {name: float(np.mean(scores)) for name, scores in self._by_category.items()}
        means = list(categories.values()) or iou[~np.isnan(iou)].tolist() or [0.0]
        return Scores(
            instance_miou=float(np.concatenate(list(self._by_category.values())).mean()) if categories else None,
            class_miou=float(np.mean(means)),
            pixel_accuracy=_accuracy(self._counts),
            by_class=bool(self._taxonomy.codes),
            class_iou={name: None if np.isnan(v) else v for name, v in zip(self._taxonomy.classes, iou, strict=True)},
            category_miou=categories,
            confusion=self._counts[1:, 1:].tolist(),
            per_sample=self._per_sample,
        )


def _accuracy(counts: np.ndarray) -> float:
    return float(100 * counts.trace() / max(counts.sum(), 1))


def _iou(counts: np.ndarray) -> np.ndarray:
    both = counts.diagonal()
    with np.errstate(invalid="ignore"):
        return (100 * both / (counts.sum(axis=0) + counts.sum(axis=1) - both))[1:]
