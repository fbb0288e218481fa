"""The runs on a data set: their curves and a prediction as they train, the queue, and their controls."""

import numpy as np
import streamlit as st

from sscn.analysis.scores import Scorer
from sscn.data.sample import Sample
from sscn.experiments.describe import run_row, status_text
from sscn.experiments.jobs import requeue, start_worker
from sscn.experiments.library import models_for, ships
from sscn.experiments.run import ACTIVE, RESUMABLE, Listed, Run
from sscn.experiments.runs import NO_WORKER, list_runs
from sscn.figures.charts import line_chart
from sscn.figures.samples import Scenes
from sscn.figures.scene import Figure
from sscn.ui.access import is_guest
from sscn.ui.cached import segmenter_of
from sscn.ui.charts import show_chart
from sscn.ui.pickers import Picked
from sscn.ui.text import errors_shown, plain, without_paths
from sscn.ui.viewer import show_scenes

_CURVES = 4
_BUSY_SECONDS, _IDLE_SECONDS = 1, 10
_HEIGHT = 300
_COLUMNS = {"status": st.column_config.TextColumn(width="medium")}


def run_board(picked: Picked) -> None:
    busy = _is_busy(list_runs()[0])
    st.fragment(_board, run_every=_BUSY_SECONDS if busy else _IDLE_SECONDS)(picked, busy)


def watch(run: Run) -> None:
    st.query_params["run"] = run.name
    st.rerun()


def _board(picked: Picked, was_busy: bool) -> None:
    everything, damaged = list_runs()
    if _is_busy(everything) != was_busy:
        st.rerun()
    if not is_guest() and any(entry.state.message == NO_WORKER for entry in everything):
        start_worker()
    own = [entry for entry in reversed(everything) if entry.run.config.dataset == picked.dataset.name]
    shown = {entry.run.name: entry for entry in own or models_for(picked.dataset)[:1]}
    if shown:
        with errors_shown():
            watched = _controls(shown)
            _progress(watched, list(shown.values()), picked)
    if not own:
        st.caption("You have no runs on this data set yet." + (" This is how another model trained." if shown else ""))
    if queue := [entry for entry in everything if entry.state.status in ACTIVE and entry not in own] + own:
        st.dataframe([run_row(entry) for entry in queue], hide_index=True, column_config=_COLUMNS, key="runs")
    for message in damaged.values():
        st.warning(plain(without_paths(message)))


def _is_busy(runs: list[Listed]) -> bool:
    return any(entry.state.status in ACTIVE for entry in runs)


def _controls(runs: dict[str, Listed]) -> Listed:
    def remember() -> None:
        st.query_params["run"] = st.session_state["watched run"]

    name = st.session_state["watched run"] = (
        name if (name := st.query_params.get("run", "")) in runs else next(iter(runs))
    )
    row, entry = st.container(horizontal=True, vertical_alignment="center"), runs[name]
    row.selectbox("Run", runs, key="watched run", on_change=remember, width=330, label_visibility="collapsed")
    status = entry.state.status
    if not is_guest() and not ships(entry):
        # The keys name the run, so that a click cannot land on one that has just taken its place.
        if row.button("Stop", key=f"stop {name}", disabled=status not in ACTIVE):
            entry.run.request_stop()
        if row.button("Resume", key=f"resume {name}", disabled=status not in RESUMABLE):
            requeue(entry.run)
            start_worker()
            st.rerun()
        with row.popover("Delete", disabled=status == "running"):
            if st.button(plain(f"Delete {name} and its weights"), key=f"delete {name}", type="primary"):
                entry.run.delete()
                st.rerun()
    row.progress(min(entry.curves.step / entry.run.origin.steps, 1.0), status_text(entry))
    if entry.state.message:
        st.warning(plain(without_paths(entry.state.message)))
    return entry


def _progress(watched: Listed, runs: list[Listed], picked: Picked) -> None:
    alike = [entry for entry in runs if entry.run.config.protocol == watched.run.config.protocol and entry.curves.loss]
    drawn = [watched, *(entry for entry in alike if entry is not watched)][:_CURVES]
    losses = {entry.run.name: entry.curves.loss for entry in drawn}
    scores = {entry.run.name: entry.curves.score for entry in drawn}
    loss, score, prediction = st.columns(3)
    with loss:
        show_chart(line_chart(losses, "Step", "Training loss"), "loss")
    with score:
        show_chart(line_chart(scores, "Step", f"Validation {watched.run.origin.score_name}, %"), "score")
        st.caption("For one view of a part of the validation split.")
    with prediction:
        if not watched.run.checkpoint.exists():
            st.info("A validation sample appears here with the first checkpoint.")
            return
        sample = picked.sample if picked.split == "val" else picked.dataset.split("val")[0]
        written = watched.run.checkpoint.stat().st_mtime_ns
        title, scene = _predicted(
            watched.run, sample, (str(watched.run.folder), written, picked.dataset.fingerprint, sample.name)
        )
        show_scenes({title: scene}, key="training", height=_HEIGHT - 50, camera_key=picked.dataset.kind)


@st.cache_resource(max_entries=4, show_spinner=False)
def _predicted(_run: Run, _sample: Sample, key: tuple[object, ...]) -> tuple[str, Figure]:
    segmenter = segmenter_of(_run.checkpoint)
    labels: np.ndarray = segmenter.label([_sample], 1)[0]
    score = Scorer(segmenter.card.taxonomy).add(_sample, labels)
    which = "A generated" if _sample.generated else "A validation"
    return f"{which} sample: {score:.1f} %", Scenes(_sample).labels(labels, segmenter.class_names)
