"""The parts of the Network page."""

from collections.abc import Sequence

import streamlit as st

from sscn.data.sample import Sample
from sscn.experiments.describe import count_text
from sscn.experiments.draft import Draft
from sscn.experiments.sizing.blueprint import KINDS, Blueprint, blueprint, kind_of
from sscn.experiments.sizing.budget import Outline, fitting, outlines
from sscn.experiments.sizing.latency import backend_latencies
from sscn.figures.network import diagram, layer_rows, twins_chart
from sscn.inference.card import Card
from sscn.inference.networks import build_network
from sscn.ui.access import is_guest
from sscn.ui.charts import show_chart
from sscn.ui.experiment_form import adopt
from sscn.ui.pickers import Picked
from sscn.ui.widgets import IN_URL

_BUDGET_SAMPLES = {"shapes": 8, "frames": 3, "scans": 2}
_MOST_TIMED_FLOPS = 1e11
_BACKEND_NAMES = {"numba": "sscn (Numba)", "torch": "Plain PyTorch", "spconv": "spconv, one thread"}


def blueprint_of(card: Card, picked: Picked) -> Blueprint:
    return _blueprint(card, picked, card.model_dump_json(), picked.key)


def totals(plan: Blueprint) -> None:
    own, views, row = plan.own, plan.card.views, st.container(horizontal=True, gap="large")
    over = "Over all views of this sample."
    row.metric("FLOPs", _total(plan, own.flops * views, len(own.layers)), help=f"{over} A multiply-add is one.")
    memory = _total(plan, 4 * own.activations, len(own.layers), "B")
    row.metric("Memory", memory, help="The hidden values of one view, in float32.")
    row.metric("Parameters", count_text(plan.parameters))
    for kind in KINDS:
        if kind != kind_of(plan.card):
            twin = plan.costs[kind]
            flops, ratio = _total(plan, twin.flops * views, len(twin.layers)), twin.flops / own.flops
            about = f"The same layers as {kind} convolutions."
            note = f"{ratio:,.{1 if 1 <= ratio < 100 else 0 if ratio >= 100 else 2}f} times as many"
            row.metric(f"FLOPs as {kind}", flops, note, "off", delta_arrow="off", help=about)


def charts(plan: Blueprint) -> None:
    left, right = st.columns([3, 2], gap="medium")
    with left:
        show_chart(diagram(plan), "diagram", tools=False)
    with right:
        show_chart(twins_chart(plan), "twins", tools=False)


def layer_table(plan: Blueprint) -> None:
    rows = layer_rows(plan)
    numbers = {
        name: st.column_config.NumberColumn(format="compact")
        for name in rows[0]
        if name.endswith(("FLOPs", "memory", "parameters", "sites"))
    }
    st.dataframe(rows, hide_index=True, height="content" if len(rows) <= 20 else 600, column_config=numbers)
    st.caption(
        "For one view. Memory is in hidden values. Reach is the width in voxels of the box that a site can hear from; "
        "under SSC it hears only along the surface. Batch norm and the classifier are left out, as in the paper."
    )


def latency_panel(plan: Blueprint, picked: Picked) -> None:
    if is_guest():
        st.info("Only the lecturer can time a network.")
        return
    plan.check_memory()
    if plan.own.flops > _MOST_TIMED_FLOPS:
        st.info(f"A network of over {count_text(_MOST_TIMED_FLOPS)} FLOPs would take minutes to time on each backend.")
        return
    with st.spinner("Timing"):
        times = backend_latencies(plan.card, build_network(plan.card, seed=0).eval(), picked.sample)
    row = st.container(horizontal=True, gap="large", vertical_alignment="center")
    for backend, seconds in times.items():
        row.metric(_BACKEND_NAMES[backend], f"{seconds * 1e3:,.1f} ms", width="content")
    row.button("Time again")
    st.caption(
        "One view of this sample on this machine's processor, with voxelizing and rule books: a warm median."
        + (" Dense convolutions are torch's own on every backend." if kind_of(plan.card) == "dense" else "")
    )


def budget_panel(draft: Draft, picked: Picked) -> None:
    card, dataset = draft.config.card(picked.dataset), picked.dataset
    usual = 100.0 if card.input.layout == "sphere" else 2000.0
    left, right = st.columns([1, 3], gap="medium")
    millions = left.number_input("Millions of FLOPs", 0.01, 1e9, usual, usual / 2, "%g", key="budget", **IN_URL)
    samples = [picked.sample] if picked.uploaded else dataset.split("val").thinned(_BUDGET_SAMPLES[dataset.kind])
    unit = card.model.model_copy(update={"widths": (1,) * len(card.model.widths), "blocks": 1})  # these do not matter
    options = _outlines(card, samples, card.model_copy(update={"model": unit}).model_dump_json(), dataset.fingerprint)
    if not (candidates := fitting(options, millions * 1e6)):
        right.info(f"No {card.model.family} fits that budget on this data.")
        return
    rows = [
        {key.partition(".")[2].replace("_", " "): _cell(value) for key, value in one.settings.items()}
        | {"FLOPs": count_text(one.flops), "hidden values": count_text(one.activations)}
        for one in candidates
    ]
    table = f"candidates {hash(str(rows))}"

    def choose() -> None:
        if chosen := st.session_state[table].selection.rows:
            adopt(lambda: draft.changed(candidates[chosen[0]].settings))

    counted = "for your file" if picked.uploaded else f"means over {len(samples)} validation samples"
    left.caption(
        f"The widest {card.model.family} that fits, at each resolution and depth. Tick one to build it. "
        f"Costs are {counted}, over all views."
    )
    right.dataframe(rows, hide_index=True, height="content", key=table, on_select=choose, selection_mode="single-row")


def _cell(value: object) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def _total(plan: Blueprint, number: float, layers: int, unit: str = "") -> str:
    text = count_text(number)
    return ("" if layers == len(plan.layers) else "over ") + text + (f" {unit}" if unit and number < 1e3 else unit)


@st.cache_resource(max_entries=32, show_spinner=False)
def _blueprint(_card: Card, _picked: Picked, card: str, sample: object) -> Blueprint:
    return blueprint(_card, _picked.sample)


@st.cache_resource(max_entries=16, show_spinner="Counting")
def _outlines(_card: Card, _samples: Sequence[Sample], card: str, data: str) -> list[Outline]:
    return outlines(_card, list(_samples))
