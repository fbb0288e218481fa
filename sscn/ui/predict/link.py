"""From a model, or a sample on which two differ, to the Predict page."""

import streamlit as st

from sscn.data.dataset import Dataset
from sscn.home import bundled

PREDICT = bundled("pages") / "predict.py"


def predict_query(dataset: Dataset, split: str, model: str, versus: str = "", sample: str = "") -> dict[str, str]:
    query = {"data": dataset.name, "model": model, "versus": versus, "split": split, "name": sample}
    return {key: value for key, value in query.items() if value}


def open_in_predict(query: dict[str, str]) -> None:
    st.session_state["versus"] = query.get("versus")  # or Predict would keep the last one
    st.switch_page(PREDICT, query_params=query)
