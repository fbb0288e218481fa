"""From a model, or a sample on which two differ, to the Predict page."""

import streamlit as st

from sscn.data.dataset import Dataset
from sscn.figures.charts import Chart
from sscn.home import bundled
from sscn.ui.tradeoff import show_chart

PREDICT = bundled("pages") / "predict.py"


def predict_query(dataset: Dataset, split: str, model: str, versus: str = "", sample: str = "") -> dict[str, str]:
    query = {"data": dataset.name, "model": model, "versus": versus, "split": split, "name": sample}
    return {key: value for key, value in query.items() if value}


def clicked_name(chart: Chart, key: str) -> str | None:
    """Draws the chart, and returns the custom data of the point that was just clicked."""
    config = {"modeBarButtonsToRemove": ["select2d", "lasso2d", "zoomIn2d", "zoomOut2d", "autoScale2d"]}
    chart = chart | {"layout": chart["layout"] | {"dragmode": "zoom"}}
    points = show_chart(chart, key, on_select="rerun", selection_mode="points", config=config).selection.points
    return next((point["customdata"] for point in points if "customdata" in point), None)


def open_in_predict(query: dict[str, str]) -> None:
    st.session_state["versus"] = query.get("versus")  # or Predict would keep the last one
    st.switch_page(PREDICT, query_params=query)
