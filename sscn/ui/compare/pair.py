"""The Compare page's view of two runs."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from sscn.experiments.comparison.difference import MAX_CLASSES, Difference, Pairs, differing_settings
from sscn.experiments.comparison.results import Benchmark, Result, provenance
from sscn.experiments.describe import count_text
from sscn.figures.difference import confusion_chart, paired_chart, sample_chart
from sscn.ui.charts import clicked_name, show_chart
from sscn.ui.predict.link import PREDICT, open_in_predict, predict_query
from sscn.ui.text import plain
from sscn.ui.widgets import IN_URL, switch

_LISTED_SAMPLES = 6
_ALL = "every category"


def show_pair(benchmark: Benchmark, results: list[Result]) -> None:
    if len(results) < 2:
        st.info("This benchmark has only one model. Train another on the Train page.")
        return
    a, b = _pick_pair(results)
    difference = Difference.between(a, b)
    dataset = benchmark.dataset_at_hand()
    query = partial(predict_query, dataset, a.summary.split, a.name, b.name) if dataset else None
    if query:
        st.sidebar.page_link(PREDICT, label="Open both in Predict →", query_params=query())

    st.markdown(f":blue[**A**] is {plain(a.name)} and :orange[**B**] is {plain(b.name)}. Look for where each is ahead.")
    facts, detail = st.columns([1, 2], gap="medium")
    with facts:
        st.table(_facts(a, b), hide_index=True, border="horizontal")
        st.caption("Settings that are the same are left out.")
    with detail:
        views = ["classes", *["categories"] * bool(difference.a.category_miou), "confusion", "samples"]
        row = st.container(horizontal=True, vertical_alignment="center")
        with row:
            view = switch("Show", views, "detail")
        if view == "samples":
            # Only the data set itself has these samples, and not the generated one that stands in for it.
            _show_samples(difference.samples(), query if dataset and dataset.name == benchmark.dataset else None)
        elif view == "categories":
            show_chart(paired_chart(difference.categories(), "Mean mIoU of the shapes"), "categories")
            st.caption("A's largest lead is on the left, and B's on the right.")
        else:
            with row:
                matrix = _pick_matrix() if view == "confusion" else None
            _show_classes(difference, _pick_category(difference), matrix)
    st.caption(plain(provenance([a, b])))


def _pick_pair(results: list[Result]) -> tuple[Result, Result]:
    """Unasked, the best model and the best one of another method."""
    ranked = {result.name: result for result in sorted(results, key=lambda result: -result.summary.headline)}
    a = ranked[st.sidebar.selectbox("A", ranked, key="a", **IN_URL)]
    del ranked[a.name]
    methods = [result.config.model.family.partition("-")[0] for result in (a, *ranked.values())]
    rival = next((index for index, method in enumerate(methods[1:]) if method != methods[0]), 0)
    return a, ranked[st.sidebar.selectbox("B", ranked, rival, key="b", **IN_URL)]


def _facts(a: Result, b: Result) -> list[dict[str, str]]:
    figures: dict[str, Callable[[Result], str]] = {
        a.score_name: lambda result: f"{result.summary.headline:.2f} %",
        "FLOPs": lambda result: count_text(result.summary.flops),
        "memory": lambda result: count_text(result.summary.activations),
        "parameters": lambda result: count_text(result.summary.parameters),
        "samples seen": lambda result: count_text(result.samples_seen),
    }
    rows = [(name, text(a), text(b)) for name, text in figures.items()] + differing_settings(a, b)
    return [dict(zip((" ", ":blue[**A**]", ":orange[**B**]"), map(plain, row), strict=True)) for row in rows]


def _pick_matrix() -> str:
    return switch("Matrix", ["A", "B", "difference"], "matrix", "difference")


def _pick_category(difference: Difference) -> str | None:
    if not difference.a.category_miou:
        return None
    choices = [_ALL, *sorted(difference.a.category_miou)]
    category = st.sidebar.selectbox("Parts of", choices, key="parts", **IN_URL)
    return None if category == _ALL else category


def _show_classes(difference: Difference, category: str | None, matrix: str | None) -> None:
    if matrix:
        show_chart(confusion_chart(difference.confusion(category), matrix), "confusion")
        note = "Each row shows where the points of a true class went."
        note += " Blue: more of them in A. Orange: more in B." * (matrix == "difference")
    else:
        show_chart(paired_chart(difference.classes(category), "IoU"), "classes")
        note = "IoU over all points of the split. A's largest lead is on the left, and B's on the right."
    st.caption(
        note + f" Only the {MAX_CLASSES} commonest classes are shown." * (len(difference.a.class_iou) > MAX_CLASSES)
    )


def _show_samples(samples: Pairs, query: Callable[[str], dict[str, str]] | None) -> None:
    if not samples.names:
        st.info("The two copies of the data name their samples differently, so they cannot be paired.")
        return
    plot, lists = st.columns([3, 2])
    leads = samples.leads
    with plot:
        if query is None:
            show_chart(sample_chart(samples), "samples")
        elif (name := clicked_name(sample_chart(samples), "samples")) is not None:
            open_in_predict(query(name))
    for run, sign in (("A", 1), ("B", -1)):
        ahead = [row for row in range(len(leads))[::sign] if sign * leads[row] > 0]
        group = lists.container(gap=None)
        group.markdown(f"**{run} is ahead on {len(ahead):,}**" + (", most of all on:" if ahead else ""))
        for row in ahead[:_LISTED_SAMPLES]:
            name = samples.names[row]
            short = name if len(name) <= 16 else f"{name[:10]}…{name[-5:]}"
            label = plain(f"{short}: {samples.a[row]:.0f} against {samples.b[row]:.0f} %")
            group.page_link(PREDICT, label=label, query_params=query(name) if query else None, disabled=not query)
    notes = ["Click a sample to see both predictions." if query else "Install the data set to open these in Predict."]
    if len(leads) > 1:
        notes.append(
            f"Over {len(leads):,} samples, A less B is {leads.mean():+.2f} ± {samples.lead_margin():.2f} points "
            "(a 95 % interval over samples; it says nothing about other seeds)."
        )
    st.caption(" ".join(notes))
