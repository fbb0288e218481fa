"""The Compare page's plot of score against cost, and the table of its runs."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import streamlit as st

from sscn.data.dataset import Dataset
from sscn.experiments.comparison.latencies import known_latencies, measure_latencies
from sscn.experiments.comparison.published import published_on
from sscn.experiments.comparison.results import (
    COSTS,
    Benchmark,
    Point,
    Result,
    budget_range,
    matching,
    points_of,
    provenance,
    varying_settings,
)
from sscn.experiments.comparison.tables import result_rows, results_csv
from sscn.experiments.describe import count_text
from sscn.figures.series import in_series
from sscn.figures.tradeoff import published_layer, tradeoff_chart
from sscn.ui.access import is_guest
from sscn.ui.charts import clicked_name, show_chart
from sscn.ui.compare.controls import show_sources
from sscn.ui.predict.link import open_in_predict, predict_query
from sscn.ui.text import plain
from sscn.ui.widgets import IN_URL, one_of

_VIEWS = ("family", "method", "architecture", "scale")
_OWNERS = {"all": (True, False), "shipped": (True,), "yours": (False,)}
# The plot fills a projector as it does a laptop. The table's own download would let a name through as a formula.
_STYLE = """<style>
div:has(> .st-key-stage) { height: max(24rem, 100vh - 16rem); flex: none }
.st-key-stage { height: 100%; overflow: visible }
.st-key-results button[aria-label="Download as CSV"] { display: none }
</style>"""
_number = st.column_config.NumberColumn
_COLUMNS: dict[str, Any] = {
    "name": st.column_config.TextColumn("Model", pinned=True),
    "score": _number("Score, %", format="%.2f"),
    "seed_deviation": _number("± over seeds", format="%.2f", help="The standard deviation of the runs of one point"),
    "on_front": "On front",
    "shipped": "Shipped",
    "flops": _number("FLOPs", format="localized"),
    "activations": _number("Memory", format="localized", help="Hidden values per sample"),
    "parameters": _number("Parameters", format="localized"),
    "latency_ms": _number("Latency, ms", format="%.1f"),
    "samples_seen": _number("Samples seen", format="localized"),
    "processor_seconds": _number("Training, s", format="%.0f", help="Processor time, on the machine that trained it"),
}


def show_plot(benchmark: Benchmark, results: list[Result]) -> None:
    st.write(
        "Up and to the left is better: nothing scores more for less than the models on the Pareto front. "
        "Click a point to see its predictions."
    )
    bar = st.sidebar
    by = bar.selectbox(
        "Colour by",
        [*_VIEWS, *(key for key in varying_settings(results) if key != "seed")],
        key="by",
        help="Method, architecture and scale are Figure 5's three views. The settings that vary follow them.",
        **IN_URL,
    )
    cost = bar.selectbox("Cost", [*COSTS, "latency"], key="cost", **IN_URL)
    results = _filtered(results)
    marked = bar.multiselect(
        "Mark", [result.name for result in results], key="mark", placeholder="Models to name", **IN_URL
    )
    dataset, split = benchmark.dataset_at_hand(), results[0].summary.split if results else ""
    if cost == "latency" and results:
        _offer_timing(results, dataset)
    latency = known_latencies(results, dataset) if dataset else {}
    series = in_series(points_of(results, COSTS.get(cost, lambda result: latency.get(result.name))), by)
    points = [point for members in series.values() for point in members]
    if not points:
        if cost != "latency" or latency or not results:
            st.info("No model fits these choices." + " This view shows only SSCNs." * (by in _VIEWS[2:]))
        return

    published = published_on(benchmark, split)
    if published and not bar.toggle("Published figures", True, key="published", **IN_URL):
        published = []
    layer = published_layer(published, by, cost)
    chart = tradeoff_chart(series, cost=cost, marked=marked, published=layer)
    st.html(_STYLE)
    with st.container(key="stage", height=480, border=False):
        if dataset is None:
            show_chart(chart, "tradeoff")
        elif (name := clicked_name(chart, "tradeoff")) is not None:
            open_in_predict(predict_query(dataset, split, name))
    shown = [run for point in points for run in point.runs]
    st.caption(f"{plain(provenance(shown))} {_reading(points)}")
    if layer:
        st.caption("Dotted lines are published figures, and no part of the front. A level line has no known cost.")
        show_sources(published)
    elif published:
        st.caption("The published figures are plotted against FLOPs, and are not broken down by scale.")
    _show_table(points, latency, f"{benchmark.dataset}-{benchmark.protocol}-{split}.csv")


def _filtered(results: list[Result]) -> list[Result]:
    if len({result.shipped for result in results}) > 1:
        with st.sidebar:
            owner = one_of("Models", _OWNERS, "models", width="stretch")
        results = [result for result in results if result.shipped in _OWNERS[owner]]
    words = st.sidebar.text_input(
        "Filter",
        max_chars=300,
        key="filter",
        placeholder="unet scale=32",
        help="Parts of a name, and settings. A model must match them all.",
        **IN_URL,
    )
    return matching(results, words)


def _offer_timing(results: Sequence[Result], dataset: Dataset | None) -> None:
    if dataset is None:
        st.info("Timing needs samples of this data set, which is not installed.")
        return
    timed = known_latencies(results, dataset)
    waiting = [result for result in results if result.name not in timed] or results
    row = st.container(horizontal=True, vertical_alignment="center")
    if is_guest():
        row.caption(f"The host has timed {len(timed)} of these {len(results)} models.")
    elif row.button("Time the models" if len(timed) < len(results) else "Time them again", key="time"):
        bar = st.progress(0.0, "Loading the engine. The first time, its kernels are compiled too.")
        problems = measure_latencies(
            waiting, dataset, lambda done: bar.progress(done / len(waiting), plain(f"Timing {waiting[done].name}"))
        )
        bar.empty()
        if not problems:
            st.rerun()
        st.warning(plain(" ".join(problems[:3])))
    else:
        row.caption(f"{len(timed)} of {len(results)} are timed.", width="content")
    stand_in = dataset.name != results[0].summary.dataset
    reason = f", as {results[0].summary.dataset} is not installed" if stand_in else ""
    row.caption(
        plain(f"From points to labels, on {'generated' if dataset.generated else 'validation'} samples{reason}.")
    )


def _reading(points: Sequence[Point]) -> str:
    if budgets := budget_range(point.first for point in points):
        fewest, most = map(count_text, budgets)
        notes = [f"**Training budgets differ**, from {fewest} to {most} samples seen: larger markers trained longer."]
    else:
        notes = [f"Each model saw {count_text(points[0].first.samples_seen)} samples in training."]
    if any(len(point.runs) > 1 for point in points):
        notes.append("Runs that differ only in seed are one point: their mean, with a bar from the worst to the best.")
    return " ".join(notes)


def _show_table(points: Sequence[Point], latency: Mapping[str, float], file_name: str) -> None:
    settings = varying_settings([run for point in points for run in point.runs])
    rows = result_rows(points, settings, latency)
    filled = [key for key in _COLUMNS if any(row[key] is not None for row in rows)]
    st.container(key="results").dataframe(
        [{key: row[key] for key in (*filled, *settings)} for row in rows],
        hide_index=True,
        column_config=_COLUMNS,
        placeholder="",
    )
    st.download_button("Export CSV", partial(results_csv, points, latency), file_name, "text/csv", on_click="ignore")
