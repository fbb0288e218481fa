import streamlit as st

from sscn.figures.palette import label_image
from sscn.figures.samples import color_scene, label_scene
from sscn.ui.pickers import pick_sample
from sscn.ui.viewer import show_scenes

st.title("Data")
st.write("One sample, with the label that a network should give each of its points. Choose another on the left.")
dataset, _, sample = pick_sample()
assert sample.labels is not None

panes = {} if sample.colors is None else {"Colour": color_scene(sample)}
panes["Labels"] = label_scene(sample, sample.labels, dataset.taxonomy.classes)
show_scenes(panes, key="sample view", height=520, camera_key=dataset.kind)

if sample.depth is not None and sample.colors is not None:
    photo, depth, labels = st.columns(3)
    photo.image(sample.colors.reshape(*sample.depth.shape, 3), "Colour")
    depth.image(sample.depth / sample.depth.max(), f"Depth: white is {sample.depth.max():.1f} m")
    labels.image(label_image(sample.labels.reshape(sample.depth.shape)), "Labels")
