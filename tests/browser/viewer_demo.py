"""A small app around the viewer, for test_viewer.py."""

import numpy as np
import streamlit as st

from sscn.figures.scene import Group, grouped_cloud, labelled_cloud, scalar_cloud
from sscn.ui.viewer import show_scenes

MARKUP = "<b>bold</b> & <img src=x>"


def ball(count):
    points = np.random.default_rng(0).normal(size=(count, 3))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def linked():
    swapped = st.checkbox("Swap classes")
    other_sample = st.checkbox("Other sample")
    if st.checkbox("Insert text"):
        st.text("This moves the viewer down, so Streamlit mounts it again.")
    points = ball(200)
    upper = (points[:, 1] > 0).astype(int)
    panes = {
        "Truth": labelled_cloud(points, upper, ["south", "north"]),
        "Prediction": labelled_cloud(points, upper + 2 * swapped, ["south", "north", "down", "up"]),
    }
    show_scenes(panes, key="linked", height=300, camera_key=str(other_sample))


def twice():
    groups = [
        Group("corners", "#0072b2", np.array([[-1, 0, 0], [1, 0, 0]])),
        Group(MARKUP, "#e69f00", np.zeros((1, 3))),
    ]
    show_scenes({MARKUP: grouped_cloud(groups, marker_size=30)}, key="first", height=250)
    thinned = scalar_cloud(ball(2000), np.linspace(0, 2, 2000), MARKUP, max_points=100)
    show_scenes({"Thinned": thinned, "Empty": grouped_cloud([])}, key="second", height=250)


st.set_page_config(layout="wide")
st.navigation([st.Page(linked, title="Linked"), st.Page(twice, title="Twice")]).run()
