"""The trained models at hand: the user's runs and those that ship with sscn."""

from typing import NamedTuple

from sscn.data.dataset import Dataset
from sscn.experiments.records import Summary
from sscn.experiments.run import Listed
from sscn.experiments.runs import list_runs
from sscn.home import shipped_folder


class Library(NamedTuple):
    models: list[Listed]
    """Those with a checkpoint, finished or not: the newest run first, and shipped models last."""
    damaged: dict[str, str]
    """What is wrong with each run that does not open."""


def read_library() -> Library:
    (own, damaged), (shipped, spoilt) = list_runs(), list_runs(shipped_folder())
    models: dict[str, Listed] = {}
    for entry in (*reversed(own), *shipped):
        if entry.run.checkpoint.exists():
            models.setdefault(entry.run.name, entry)
    return Library(list(models.values()), damaged | spoilt)


def trained_models() -> list[Listed]:
    return read_library().models


def models_for(dataset: Dataset) -> list[Listed]:
    """Those that can label this data set. The first is the one to show unasked."""

    def rank(entry: Listed) -> tuple[bool, bool, bool]:
        trained_here = entry.run.config.dataset == dataset.name
        specialist = trained_here and entry.summary is not None and (dataset.generated or dataset.kind == "scans")
        return not specialist, not is_best(entry), not trained_here

    suited = [
        entry
        for entry in trained_models()
        if (config := entry.run.config).dataset == dataset.name
        or (config.protocol != "custom" and dataset.kind != "scans" and config.suits(dataset))
    ]
    return sorted(suited, key=rank)


def ships(entry: Listed) -> bool:
    return entry.run.folder.parent == shipped_folder()


def is_best(entry: Listed) -> bool:
    """The shipped model that is shown unasked for its data."""
    return ships(entry) and entry.run.name.endswith("-best")


def summary_of(entry: Listed, split: str) -> Summary | None:
    """A finished run's score, if it has one on this split."""
    return entry.summary if split == "val" or entry.summary is None else entry.test_summary
