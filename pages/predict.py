import streamlit as st

from sscn.ui.pickers import pick_sample
from sscn.ui.text import engine_starting
from sscn.ui.widgets import switch

ABOUT = {
    "Labels": "Look for where the model is wrong, and whether it was unsure there. Tilt the sample to see if it copes.",
    "Layers": "Step through the network: an SSC keeps its sites, and only a stride changes them. Colour is the output.",
    "Worst samples": "The validation samples on which the model scored lowest. Click one to see why.",
}

top = st.container(horizontal=True, vertical_alignment="center")
top.title("Predict")
tools = top.container(horizontal=True, width="content")
with top:
    view = switch("View", ABOUT, "look")
st.write(ABOUT[view])
picked = pick_sample()
with engine_starting():
    from sscn.ui.predict.controls import offer_checkpoint, pick_models, pick_request
    from sscn.ui.predict.export import offer_labels
    from sscn.ui.predict.inside import show_layers, show_worst
    from sscn.ui.predict.panels import outcome_of, show_predictions, show_scores
    from sscn.ui.predict.tradeoff import show_tradeoff

with tools:
    offer_checkpoint()
with st.container(horizontal=True, vertical_alignment="bottom"):
    models, on_offer = pick_models(picked)
    if not models:
        st.info("No model can read this kind of data yet. Train one on the Train page.")
        st.stop()
    request = None if view == "Worst samples" else pick_request(picked, models)

if request is None:
    show_worst(picked, models)
elif view == "Layers":
    show_layers(picked, request, models)
else:
    outcomes = [outcome_of(model, picked, request) for model in models]
    show_predictions(picked, request, outcomes)
    scores, tradeoff = st.columns([2, 3], gap="medium")
    with scores:
        show_scores(picked, request, outcomes)
    with tradeoff:
        show_tradeoff(on_offer, [model.name for model in models], "tradeoff", 260)
    with tools:
        offer_labels(picked, outcomes)
