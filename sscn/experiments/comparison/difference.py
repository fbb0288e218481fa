"""Where two runs of one benchmark differ: in their settings, their classes and their samples."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from sscn.errors import InputError
from sscn.experiments.comparison.results import Result, varying_settings
from sscn.experiments.records import Evaluation

MAX_CLASSES = 60
"""A picture of more would be unreadable, so it shows the commonest."""


class Pairs(NamedTuple):
    """Scores of the same things by both runs, from the first run's largest lead to the second's."""

    names: list[str]
    a: list[float]
    b: list[float]

    @classmethod
    def of(cls, scores: list[tuple[str, float, float]]) -> Self:
        ordered = sorted(scores, key=lambda row: row[2] - row[1])
        return cls([row[0] for row in ordered], [row[1] for row in ordered], [row[2] for row in ordered])

    @property
    def leads(self) -> np.ndarray:
        """The first run's."""
        return np.subtract(self.a, self.b)

    def lead_margin(self) -> float:
        """Half of the mean lead's 95 % interval, which takes the samples as independent. It needs two."""
        from scipy.special import stdtrit

        count = len(self.names)
        return float(stdtrit(count - 1, 0.975) * self.leads.std(ddof=1) / math.sqrt(count))


class Confusion(NamedTuple):
    """Rows are the truth. Each entry is a percentage of its row's points, and NaN if there are none."""

    classes: list[str]
    a: np.ndarray
    b: np.ndarray


@dataclass(frozen=True)
class Difference:
    a: Evaluation
    b: Evaluation

    @classmethod
    def between(cls, a: Result, b: Result) -> Self:
        both = [result.entry.run.evaluation(result.summary.split) for result in (a, b)]
        sizes = {len(part) for scores in both for part in (scores.class_iou, scores.confusion, *scores.confusion)}
        if len(sizes) > 1:
            raise InputError(f"The scores of {a.name} and {b.name} do not cover the same classes.")
        return cls(*both)

    def samples(self) -> Pairs:
        return _shared(self.a.per_sample, self.b.per_sample)

    def categories(self) -> Pairs:
        return _shared(self.a.category_miou, self.b.category_miou)

    def classes(self, category: str | None = None) -> Pairs:
        """By position, as the wording of the names may differ. A class that only one predicts scores 0 for both."""
        names, a, b = list(self.a.class_iou), list(self.a.class_iou.values()), list(self.b.class_iou.values())
        scored = [row for row in self._rows(category) if (a[row], b[row]) != (None, None)]
        return Pairs.of([(names[row], a[row] or 0, b[row] or 0) for row in scored])

    def confusion(self, category: str | None = None) -> Confusion:
        rows, names = self._rows(category), list(self.a.class_iou)
        counts = np.array([self.a.confusion, self.b.confusion], float)
        with np.errstate(invalid="ignore"):
            a, b = (100 * counts / counts.sum(axis=2, keepdims=True))[:, rows][:, :, rows]
        return Confusion([names[row] for row in rows], a, b)

    def _rows(self, category: str | None) -> list[int]:
        rows = [row for row, name in enumerate(self.a.class_iou) if not category or name.startswith(f"{category} ")]
        return sorted(sorted(rows, key=lambda row: -sum(self.a.confusion[row]))[:MAX_CLASSES])


def differing_settings(a: Result, b: Result) -> list[tuple[str, str, str]]:
    return [(key, a.settings[key], b.settings[key]) for key in varying_settings([a, b])]


def _shared(a: dict[str, float], b: dict[str, float]) -> Pairs:
    return Pairs.of([(name, score, b[name]) for name, score in a.items() if name in b])
