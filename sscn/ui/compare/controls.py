"""The Compare page's choice of split and benchmark, and what a reader must know about them."""

from collections.abc import Sequence
from typing import NamedTuple

import streamlit as st

from sscn.experiments.comparison.published import Published
from sscn.experiments.comparison.results import Benchmark, Result, benchmarks_of, old_title, results_on
from sscn.experiments.library import read_library
from sscn.ui.text import plain, without_paths
from sscn.ui.widgets import IN_URL, obey_link, one_of

_SPLITS = {"validation": "val", "test": "test"}
_DAMAGE_SHOWN = 20


class Scored(NamedTuple):
    split: str
    results: list[Result]
    """On that split, of every benchmark."""
    validated: list[Result]
    damaged: dict[str, str]


def pick_split() -> Scored:
    advice = "Choose between models on the validation split. The test view adds the published figures."
    with st.sidebar:
        chosen = one_of("Scores", _SPLITS, "scores", width="stretch", help=advice)
    models, damaged = read_library()
    validated, _ = results_on(models, "val")
    results, unread = (validated, {}) if chosen == "validation" else results_on(models, "test")
    return Scored(_SPLITS[chosen], results, validated, damaged | unread)


def pick_benchmark(scored: Scored) -> tuple[Benchmark, list[Result]]:
    """With its results, of which there may be none on the test split."""
    benchmarks = {benchmark.title: benchmark for benchmark in benchmarks_of([*scored.validated, *scored.results])}
    renamed = {old_title(result): result.benchmark for result in scored.validated}
    obey_link("benchmark", {old: meant.title for old, meant in renamed.items() if old not in benchmarks})
    title = st.sidebar.selectbox(
        "Benchmark",
        benchmarks,
        key="benchmark",
        help="Scores from different data sets, splits or protocols never share a plot.",
        **IN_URL,
    )
    benchmark = benchmarks[title]
    results = [result for result in scored.results if result.benchmark == benchmark]
    if untested := sum(result.benchmark == benchmark for result in scored.validated) - len(results):
        st.sidebar.caption(f"Runs without a test score: {untested}. To add one, run  \n`sscn eval RUN --split test`")
    return benchmark, results


def show_sources(figures: Sequence[Published]) -> None:
    for standing, source, note in dict.fromkeys((figure.standing, figure.source, figure.note) for figure in figures):
        st.caption(f"**{standing.title()}**, not measured here: {plain(f'{source}. {note}')}")


def show_damage(damaged: dict[str, str]) -> None:
    if damaged:
        with st.sidebar.expander(f"Runs left out: {len(damaged)}"):
            for message in list(damaged.values())[:_DAMAGE_SHOWN]:
                st.caption(plain(without_paths(message)))
