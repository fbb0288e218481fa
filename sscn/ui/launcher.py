"""The Train button, with the run's estimated time and the command that does the same."""

import streamlit as st

from sscn.data.dataset import Dataset
from sscn.experiments.config import Config
from sscn.experiments.describe import rough_duration
from sscn.experiments.draft import Draft
from sscn.experiments.jobs import submit
from sscn.experiments.sizing.blueprint import Blueprint
from sscn.experiments.sizing.estimate import seconds_per_step, training_blueprint
from sscn.ui.access import is_guest
from sscn.ui.run_board import watch


def launcher(draft: Draft, dataset: Dataset) -> None:
    row, config = st.container(horizontal=True, vertical_alignment="center"), draft.config
    if is_guest():
        row.code(draft.command(), "bash", wrap_lines=True)
        return
    # Neither the number of epochs nor of views changes what a step costs.
    step = config.model_dump_json(exclude={"views": True, "seed": True, "training": {"epochs"}}), dataset.fingerprint
    plan = _typical_plan(config, dataset, step)
    plan.check_memory(config.training.batch_size)
    if row.button("Train", type="primary"):
        watch(submit(config))
    estimate = row.container(width=190).empty()
    row.code(draft.command(), "bash", wrap_lines=True)
    estimate.caption("Timing a few steps")
    if (seconds := _seconds_per_step(config, dataset, plan.own.flops, step)) is None:
        estimate.write("Too large to time")
    else:
        total = seconds * config.training.steps(len(dataset.split("train")))
        estimate.markdown(
            f"About **{rough_duration(total)}**", help="From a few steps on this machine. Scoring follows."
        )


@st.cache_resource(max_entries=16, show_spinner=False)
def _typical_plan(_config: Config, _dataset: Dataset, step: tuple[str, str]) -> Blueprint:
    return training_blueprint(_config, _dataset)


@st.cache_resource(max_entries=64, ttl=600, show_spinner=False)
def _seconds_per_step(_config: Config, _dataset: Dataset, flops: float, step: tuple[str, str]) -> float | None:
    return seconds_per_step(_config, _dataset, flops)
