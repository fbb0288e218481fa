import streamlit as st

from sscn.home import bundled
from sscn.ui.access import is_guest
from sscn.ui.experiment_form import experiment_form
from sscn.ui.pickers import pick_sample
from sscn.ui.text import engine_starting
from sscn.ui.widgets import switch

ABOUT = {
    "Diagram": "What a network costs on this sample, before any training, beside the same layers as SC and dense.",
    "Layers": "Each layer's cost beside its twins'. SSC's sites fall with every stride, while SC's fill the grid.",
    "Latency": "How long this network takes on this sample, on this machine.",
    "Budget": "The networks of this family that fit your FLOPs. Finer voxels or more layers mean fewer planes.",
}

top = st.container(horizontal=True, vertical_alignment="bottom")
top.title("Network")
if not is_guest() and top.button("Send to Train"):
    st.switch_page(bundled("pages") / "train.py")
with top:
    view = switch("View", ABOUT, "aspect")
st.write(ABOUT[view])
picked = pick_sample()
draft = experiment_form(picked.dataset, training=False)
with engine_starting():
    from sscn.ui import network_panels as panels

plan = panels.blueprint_of(draft.config.card(picked.dataset), picked)
panels.totals(plan)
if view == "Layers":
    panels.layer_table(plan)
elif view == "Latency":
    panels.latency_panel(plan, picked)
elif view == "Budget":
    panels.budget_panel(draft, picked)
else:
    panels.charts(plan)
