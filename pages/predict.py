import streamlit as st

from sscn.ui.pickers import IN_URL, pick_sample
from sscn.ui.text import engine_starting

ABOUT = {
    "Labels": "Look for where the model is wrong, and whether it was unsure there. Tilt the sample to see if it copes.",
    "Layers": "Step through the network: an SSC keeps its sites, and only a stride changes them. Colour is the output.",
    "Worst samples": "The validation samples on which the model scored lowest. Click one to see why.",
}

top = st.container(horizontal=True, vertical_alignment="center")
top.title("Predict")
tools = top.container(horizontal=True, width="content")
view = top.segmented_control(
    "View", ABOUT, default="Labels", required=True, key="look", label_visibility="collapsed", **IN_URL
)
st.write(ABOUT[view])
picked = pick_sample()
with engine_starting():
    from sscn.ui import predict_panels as panels
    from sscn.ui.predict_controls import offer_checkpoint, pick_models, pick_request
    from sscn.ui.tradeoff import show_tradeoff

with tools:
    offer_checkpoint()
with st.container(horizontal=True, vertical_alignment="bottom"):
    models, on_offer = pick_models(picked)
    if not models:
        st.info("No model can read this kind of data yet. Train one on the Train page.")
        st.stop()
    request = None if view == "Worst samples" else pick_request(picked, models)

if request is None:
    panels.show_worst(picked, models)
elif view == "Layers":
    panels.show_layers(picked, request, models)
else:
    outcomes = [panels.outcome_of(model, picked, request) for model in models]
    panels.show_predictions(picked, request, outcomes)
    scores, tradeoff = st.columns([2, 3], gap="medium")
    with scores:
        panels.show_scores(picked, request, outcomes)
    with tradeoff:
        show_tradeoff(on_offer, [model.name for model in models], "tradeoff", 260)
    with tools:
        panels.offer_labels(picked, outcomes)
