"""The trained models at hand: the user's runs and those that ship with sscn."""

from collections import defaultdict
from typing import NamedTuple

from sscn.data.dataset import Dataset
from sscn.experiments.runs import Listed, list_runs
from sscn.home import shipped_folder


class Benchmark(NamedTuple):
    """Scores can be compared only within one of these."""

    dataset: str
    protocol: str
    data_fingerprint: str
    complete: bool


def trained_models() -> list[Listed]:
    """Those with a checkpoint, finished or not: the newest run first, and shipped models last."""
    entries = [*reversed(list_runs()[0]), *list_runs(shipped_folder())[0]]
    return [entry for entry in entries if entry.run.checkpoint.exists()]


def models_for(dataset: Dataset) -> list[Listed]:
    """Those trained on this data set come first."""
    suited = [
        entry
        for entry in trained_models()
        if (config := entry.run.config).dataset == dataset.name
        or (config.protocol != "custom" and config.suits(dataset))
    ]
    return sorted(suited, key=lambda entry: entry.run.config.dataset != dataset.name)


def by_benchmark(models: list[Listed]) -> dict[Benchmark, list[Listed]]:
    groups = defaultdict(list)
    for entry in models:
        if summary := entry.summary:
            groups[Benchmark(summary.dataset, summary.protocol, summary.data_fingerprint, summary.complete)].append(
                entry
            )
    return dict(groups)
