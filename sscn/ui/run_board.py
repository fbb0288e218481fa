"""The runs on a data set: their curves as they train, and their controls."""

import streamlit as st

from sscn.experiments.describe import run_row
from sscn.experiments.jobs import requeue, start_worker
from sscn.experiments.runs import NO_WORKER, RESUMABLE, Listed, list_runs
from sscn.figures.charts import line_chart
from sscn.ui.text import errors_shown, plain

_CURVES = 6
_COLUMNS = {"data": None, "status": st.column_config.TextColumn(width="medium")}


@st.fragment(run_every=1)
def run_board(dataset: str) -> None:
    everything, damaged = list_runs()
    runs = [entry for entry in everything if entry.run.config.dataset == dataset]
    if any(entry.state.message == NO_WORKER for entry in everything):
        start_worker()
    for message in damaged.values():
        st.warning(plain(message))
    if not runs:
        st.info("There are no runs on this data set yet.")
        return
    loss, score = st.columns(2)
    latest = [entry for entry in runs if entry.curves.loss][-_CURVES:]
    losses = {entry.run.name: entry.curves.loss for entry in latest}
    scores = {entry.run.name: entry.curves.score for entry in latest}
    loss.plotly_chart(line_chart(losses, "Step", "Training loss"), key="loss")
    score.plotly_chart(line_chart(scores, "Step", f"{runs[0].run.origin.score_name}, %"), key="score")
    st.caption(
        f"The latest {_CURVES} runs at most. The curve on the right is for one view of a part of the validation split."
    )
    st.dataframe([run_row(entry) for entry in reversed(runs)], hide_index=True, column_config=_COLUMNS, key="runs")
    with errors_shown():
        _controls({entry.run.name: entry for entry in reversed(runs)})


def _controls(runs: dict[str, Listed]) -> None:
    row = st.container(horizontal=True, vertical_alignment="bottom")
    entry = runs[row.selectbox("Run", runs, key=f"run of {len(runs)}")]
    status = entry.state.status
    if row.button("Stop", disabled=status not in ("queued", "running")):
        entry.run.request_stop()
    if row.button("Resume", disabled=status not in RESUMABLE):
        requeue(entry.run)
        start_worker()
    with row.popover("Delete", disabled=status == "running"):
        if st.button(plain(f"Delete {entry.run.name} and its weights"), key=f"delete {entry.run.name}", type="primary"):
            entry.run.delete()
    if entry.state.message:
        st.warning(plain(entry.state.message))
