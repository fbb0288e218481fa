import streamlit as st

from sscn.experiments.describe import count_text
from sscn.experiments.evaluation import predict_and_score
from sscn.experiments.library import models_for
from sscn.figures.samples import error_scene, label_scene
from sscn.inference.card import MAX_VIEWS
from sscn.ui.cached import segmenter_of
from sscn.ui.pickers import pick_sample
from sscn.ui.viewer import show_scenes

st.title("Predict")
st.write("A trained model's labels beside the truth. The panes turn together.")
dataset, split, sample = pick_sample()
assert sample.labels is not None

models = {entry.run.name: entry for entry in models_for(dataset)}
if not models:
    st.info("There is no model for this kind of data yet. Train one on the Train page; it takes a minute or less.")
    st.stop()

row = st.container(horizontal=True, gap="large")
model = models[row.selectbox("Model", models, key="model", bind="query-params")]
segmenter = segmenter_of(model.run.checkpoint)
views = row.number_input("Views", 1, MAX_VIEWS, segmenter.card.views, key=f"views {segmenter.card.views}", width=140)
labels, score, flops = predict_and_score(segmenter, sample, views)
row.metric("This shape's mIoU" if sample.category else "This frame's accuracy", f"{score:.1f} %", width="content")
row.metric("FLOPs", count_text(flops), width="content")

classes = dataset.taxonomy.classes
panes = {
    "Truth": label_scene(sample, sample.labels, classes),
    "Prediction": label_scene(sample, labels, classes),
    "Errors": error_scene(sample, labels),
}
show_scenes(panes, key="prediction", camera_key=dataset.kind)

if model.summary is None:
    st.caption("This run has not finished: you see its latest checkpoint.")
if segmenter.card.generated:
    st.caption("This model was trained on generated data.")
if split == "train" and segmenter.card.dataset == dataset.name:
    st.caption("The model was trained on this sample.")
