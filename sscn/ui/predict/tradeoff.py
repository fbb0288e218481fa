"""The small trade-off plot that stands beside a prediction."""

from collections.abc import Sequence

import streamlit as st

from sscn.experiments.comparison.results import budget_range, points_of, results_on
from sscn.experiments.run import Listed
from sscn.figures.series import in_series
from sscn.figures.tradeoff import tradeoff_chart
from sscn.ui.charts import show_chart
from sscn.ui.text import plain


def show_tradeoff(models: list[Listed], marked: Sequence[str], key: str, height: int) -> None:
    """Validation score against FLOPs on the benchmark of the first marked model, with the marked ones named."""
    results = {result.name: result for result in results_on(models, "val")[0]}
    first = next((results[name] for name in marked if name in results), None)
    if first is None:
        st.caption("A run joins the trade-off plot when it has finished.")
        return
    benchmark = first.benchmark
    rivals = [result for result in results.values() if result.benchmark == benchmark]
    if points := points_of(rivals):
        chart = tradeoff_chart(in_series(points, "family"), marked=marked, height=height, compact=True)
        show_chart(chart, key, tools=False)
    notes = [f"Validation scores on {benchmark.title}."]
    if len({result.shipped for result in rivals}) > 1:
        notes.append("Hollow markers are your runs.")
    if budget_range(rivals):
        notes.append("Larger ones trained longer.")
    shown = {result.name for result in rivals}
    notes += [f"{name} has no score on this benchmark." for name in marked if name not in shown]
    st.caption(plain(" ".join(notes)))
