"""Which scores may be compared, and the points that they make on a plot of score against cost."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from statistics import fmean
from typing import Any, NamedTuple

from sscn.analysis.pareto import pareto_front
from sscn.data.catalog import open_dataset
from sscn.data.dataset import Dataset
from sscn.errors import InputError
from sscn.experiments.config import Config
from sscn.experiments.library import ships, summary_of
from sscn.experiments.records import Summary
from sscn.experiments.run import Listed

STAND_INS = {"shapenet": "generated-shapes", "nyuv2": "generated-rooms"}
"""The public data sets, and the generated one of the same kind."""
_PROTOCOL_ORDER = ("rotated", "aligned", "nyuv2", "custom")
_SAME_BUDGET = 1.05


class Benchmark(NamedTuple):
    """Scores on one split can be compared only within one of these."""

    dataset: str
    protocol: str
    fingerprint: str
    """Empty for a whole split of a public data set, whose copies differ only by rounding or encoding."""
    complete: bool

    @property
    def title(self) -> str:
        data = f", data {self.fingerprint[:6]}" if self.fingerprint else ""
        return f"{self.dataset}, {self.protocol} protocol{data}{'' if self.complete else ' (part)'}"

    def dataset_at_hand(self) -> Dataset | None:
        """The data set that it was scored on or, if that is not installed, the generated one of its kind."""
        stand_in = None if self.protocol == "custom" else STAND_INS.get(self.dataset)
        for name in filter(None, (self.dataset, stand_in)):
            with suppress(InputError):
                return open_dataset(name)
        return None


@dataclass(frozen=True, eq=False)
class Result:
    """A finished model and its score on one split."""

    entry: Listed
    summary: Summary
    shipped: bool

    @property
    def name(self) -> str:
        return self.entry.run.name

    @property
    def config(self) -> Config:
        return self.entry.run.config

    @property
    def settings(self) -> Mapping[str, str]:
        """As text, under dotted keys."""
        return _settings(self.config)

    @property
    def score_name(self) -> str:
        return self.entry.run.origin.score_name

    @property
    def samples_seen(self) -> int:
        return round(self.config.training.epochs * self.entry.run.origin.train_samples)

    @property
    def benchmark(self) -> Benchmark:
        summary = self.summary
        public = summary.complete and summary.dataset in STAND_INS
        return Benchmark(
            summary.dataset, summary.protocol, "" if public else summary.data_fingerprint, summary.complete
        )


@dataclass(frozen=True, eq=False)
class Point:
    """Runs that differ only in their seed, the lowest first. Their mean counts, so that no lucky seed wins."""

    runs: Sequence[Result]
    cost: float

    @property
    def first(self) -> Result:
        return self.runs[0]

    @property
    def scores(self) -> list[float]:
        return [run.summary.headline for run in self.runs]

    @property
    def score(self) -> float:
        return fmean(self.scores)


Cost = Callable[[Result], float | None]
COSTS: dict[str, Cost] = {
    "FLOPs": lambda result: result.summary.flops,
    "memory": lambda result: result.summary.activations,
    "parameters": lambda result: result.summary.parameters,
}


def results_on(models: Iterable[Listed], split: str) -> tuple[list[Result], dict[str, str]]:
    """Those scored on this split, and what is wrong with each score that does not open."""
    results, damaged = [], {}
    for entry in models:
        try:
            if summary := summary_of(entry, split):
                results.append(Result(entry, summary, ships(entry)))
        except InputError as error:
            damaged[entry.run.name] = str(error)
    return results, damaged


def benchmarks_of(results: Iterable[Result]) -> list[Benchmark]:
    """The public ones come first, Figure 5's before all."""
    return sorted(
        {result.benchmark for result in results},
        key=lambda found: (bool(found.fingerprint), _PROTOCOL_ORDER.index(found.protocol), found),
    )


def old_title(result: Result) -> str:
    """What links from release 0.1 call its benchmark."""
    summary = result.summary
    return f"{summary.dataset}, {summary.protocol} protocol, data {summary.data_fingerprint[:6]}"


def matching(results: Iterable[Result], words: str) -> list[Result]:
    """Each word must be a part of the name, or a setting such as `training.optimizer=sgd` or `epochs=8`."""

    def matches(result: Result, word: str) -> bool:
        wanted_key, is_setting, wanted = word.partition("=")
        if not is_setting:
            return word in result.name.casefold()
        return any(
            wanted_key in (key, key.rpartition(".")[2]) and value.replace(" ", "").strip("[]") == wanted.strip("[]")
            for key, value in result.settings.items()
        )

    wanted = words.casefold().replace(", ", ",").split()
    return [result for result in results if all(matches(result, word) for word in wanted)]


def points_of(results: Iterable[Result], cost: Cost = COSTS["FLOPs"]) -> list[Point]:
    """For results of one benchmark. Those whose cost is unknown are left out."""
    groups = defaultdict(list)
    for result in results:
        if (cost(result) or 0) > 0:
            recipe = tuple(value for key, value in result.settings.items() if key != "seed")
            groups[recipe, result.shipped, result.summary.views, result.summary.data_fingerprint].append(result)
    return [
        Point(sorted(runs, key=lambda run: (run.config.seed, run.name)), fmean(cost(run) or 0 for run in runs))
        for runs in groups.values()
    ]


def front_of(points: Sequence[Point]) -> list[Point]:
    indices = pareto_front([point.cost for point in points], [point.score for point in points])
    return [points[index] for index in indices]


def budget_range(results: Iterable[Result]) -> tuple[int, int] | None:
    """The fewest and the most samples seen in training, or None if all saw about as many."""
    seen = [max(result.samples_seen, 1) for result in results]
    return (min(seen), max(seen)) if seen and max(seen) > _SAME_BUDGET * min(seen) else None


def provenance(results: Sequence[Result]) -> str:
    """Where the scores of one benchmark come from."""
    summary, title = results[0].summary, results[0].entry.run.origin.data_title
    notes = [f"Measured on the {'test' if summary.split == 'test' else 'validation'} split of {title}."]
    if not summary.complete:
        notes.append(f"This is only a part of the official split: {summary.samples:,} samples.")
    copy = "a re-encoded copy" if summary.dataset == "nyuv2" else "a copy with rounded coordinates"
    if copy not in title and any(result.shipped for result in results):
        notes.append(f"The shipped models were scored on {copy}.")
    if (copies := len({result.summary.data_fingerprint for result in results})) > 1:
        notes.append(f"The scores come from {copies} copies of the data that differ, so small gaps may be due to that.")
    return " ".join(notes)


def varying_settings(results: Sequence[Result]) -> list[str]:
    tables = [result.settings for result in results]
    return [key for key in tables[0] if len({table[key] for table in tables}) > 1] if tables else []


@lru_cache(2048)
def _settings(config: Config) -> dict[str, str]:
    return {key: _text(value) for key, value in config.settings().items()}


def _text(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_text, value))}]"
    return str(value).lower().removesuffix(".0") if isinstance(value, bool | float) else str(value)
