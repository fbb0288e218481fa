"""Drawing the flat charts of `sscn.figures`."""

from typing import Any

import plotly.graph_objects as go
import streamlit as st

from sscn.figures.charts import Chart

_NEEDLESS_TOOLS = ["select2d", "lasso2d", "zoomIn2d", "zoomOut2d", "autoScale2d"]


def show_chart(chart: Chart, key: str, *, tools: bool = True) -> None:
    _drawn(chart, key, config={} if tools else {"displayModeBar": False})


def clicked_name(chart: Chart, key: str) -> str | None:
    """Draws the chart, and returns the custom data of the point that was just clicked."""
    chart = chart | {"layout": chart["layout"] | {"dragmode": "zoom"}}
    config = {"modeBarButtonsToRemove": _NEEDLESS_TOOLS}
    points = _drawn(chart, key, on_select="rerun", selection_mode="points", config=config).selection.points
    return next((point["customdata"] for point in points if "customdata" in point), None)


def _drawn(chart: Chart, key: str, **options: Any) -> Any:
    # Given a dict, Streamlit would have plotly check every value, which takes longer than the rest of a page.
    figure = go.Figure(chart, _validate=False)
    return st.plotly_chart(figure, key=key, height=chart["layout"]["height"] or "stretch", **options)
