"""Which models can label a sample, and what their labels mean there."""

import numpy as np

from sscn.analysis.scores import Scorer
from sscn.data.dataset import Dataset, Kind
from sscn.data.sample import Sample
from sscn.experiments.library import is_best, models_for, trained_models
from sscn.experiments.run import Listed
from sscn.inference.card import Card, Input


def candidates(sample: Sample, kind: Kind, dataset: Dataset | None) -> list[Listed]:
    """The first is the one to show unasked. A user's own files may be tried on any model that can read them."""

    def rank(entry: Listed) -> tuple[bool, bool]:
        of_shapes = entry.run.config.input.layout == "sphere"
        return not is_best(entry), of_shapes != (kind == "shapes")

    found = {entry.run.name: entry for entry in (models_for(dataset) if dataset else ())}
    if dataset is None or kind == "scans":
        for entry in sorted(trained_models(), key=rank):
            found.setdefault(entry.run.name, entry)
    return [entry for entry in found.values() if can_read(entry.run.config.input, sample)]


def can_read(settings: Input, sample: Sample) -> bool:
    layouts = ("sphere", "metric") if sample.depth is None else ("metric", "pixels", "flat")
    return settings.layout in layouts and ("color" not in settings.features or sample.colors is not None)


def shares_classes(card: Card, dataset: Dataset) -> bool:
    """The built-in class names may be reworded. Users' classes are the same only if their names are."""
    built_in = card.protocol != "custom" and dataset.kind != "scans"
    return card.taxonomy.matches(dataset.taxonomy) and (built_in or card.taxonomy.classes == dataset.taxonomy.classes)


def score_of(card: Card, dataset: Dataset, sample: Sample, labels: np.ndarray) -> float | None:
    """None if there is no truth in this model's classes."""
    if sample.labels is None or sample.labels.max(initial=-1) < 0 or not shares_classes(card, dataset):
        return None
    return Scorer(dataset.taxonomy).add(sample, labels)


def worst_samples(entry: Listed, dataset: Dataset, count: int) -> dict[str, float]:
    """The names and scores of the validation samples on which a finished run did worst, if it was scored on these."""
    if entry.summary is None or entry.summary.data_fingerprint != dataset.fingerprint:
        return {}
    return dict(sorted(entry.run.evaluation().per_sample.items(), key=lambda item: item[1])[:count])
