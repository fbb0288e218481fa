"""Test figures that others published, each with its source."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Literal

from sscn.experiments.comparison.results import Benchmark
from sscn.inference.card import Family, Settings


class Published(Settings):
    """One method, in one or several sizes."""

    dataset: str
    protocol: str
    standing: Literal["paper", "reported"]
    source: str
    note: str = ""
    name: str
    family: Family | None = None
    scores: tuple[float, ...]
    flops: tuple[float, ...] = ()
    """One per score, or none if the cost is not known."""
    beside: str = ""
    """The shipped model that shares its row in Table 4."""

    @property
    def label(self) -> str:
        return f"{self.name}, {self.standing}"


def published_on(benchmark: Benchmark, split: str) -> list[Published]:
    """They belong beside scores on the whole test split of a public data set, and no others."""
    if split != "test" or benchmark.fingerprint:
        return []
    return [figure for figure in _all() if (figure.dataset, figure.protocol) == (benchmark.dataset, benchmark.protocol)]


@cache
def _all() -> list[Published]:
    sources = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))["sources"]
    return [Published(**source, **figure) for source in sources for figure in source.pop("figures")]
