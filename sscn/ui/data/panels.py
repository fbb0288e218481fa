"""The Data page's views of one sample."""

from collections.abc import Mapping

import numpy as np
import streamlit as st

from sscn.data.sample import Sample
from sscn.figures.palette import depth_image, label_image
from sscn.figures.samples import Scenes
from sscn.figures.voxel_charts import sweep_charts
from sscn.ui.cached import sweep_of, voxels_at
from sscn.ui.charts import show_chart
from sscn.ui.pickers import Picked
from sscn.ui.text import engine_starting
from sscn.ui.viewer import show_scenes
from sscn.ui.widgets import IN_URL

_WIDEST_IMAGE = 1200


def show_sample(picked: Picked) -> None:
    sample, scenes = picked.sample, Scenes(picked.sample, panes=1 if picked.sample.depth is None else 3)
    panes = {}
    if sample.colors is not None or sample.labels is None:
        panes["Points" if sample.colors is None else "Colour"] = scenes.colors()
    if sample.depth is not None:
        panes["Depth"] = scenes.depth()
    if sample.labels is not None:
        panes["Labels"] = scenes.labels(sample.labels, picked.dataset.taxonomy.classes)
    with st.container():  # always there, so that the panes below are not built anew
        if sample.depth is not None and sample.colors is not None:
            images = [sample.colors, depth_image(sample.depth)]
            images += [] if sample.labels is None else [label_image(sample.labels)]
            show_images(dict(zip(panes, images, strict=True)), sample)
    show_scenes(panes, key="sample view", height=440, camera_key=picked.kind())


def show_images(images: Mapping[str, np.ndarray], frame: Sample) -> None:
    """In a row. Each has a grey level or a colour for every pixel of the frame."""
    assert frame.depth is not None
    step = 1 + max(frame.depth.shape) // _WIDEST_IMAGE
    for column, (name, pixels) in zip(st.columns(len(images), gap="xsmall"), images.items(), strict=True):
        column.image(pixels.reshape(*frame.depth.shape, -1)[::step, ::step], width="stretch", alt=name)


def show_voxels(picked: Picked) -> None:
    with engine_starting():
        from sscn.analysis.voxel_sweep import ladder_for

    sample, scenes, classes = picked.sample, Scenes(picked.sample), picked.dataset.taxonomy.classes
    in_metres, sizes = ladder_for(sample, picked.kind())
    title, key, usual = ("Voxel size, m", "metres", 0.1) if in_metres else ("Voxels across", "across", 16)
    row = st.container(horizontal=True, vertical_alignment="center", gap="medium")
    chosen = row.select_slider(title, sorted(sizes), usual, key=key, **IN_URL)
    voxels = voxels_at(picked, sizes[chosen])
    step = voxels.step
    row.metric("Active sites", f"{step.sites:,}", width="content")
    row.metric("Neighbours per site", f"{step.neighbours:.1f}", width="content")
    why = "If every point gets the commonest label in its voxel: the best accuracy that one view on this grid allows."
    for name, lost in (("Accuracy lost", step.accuracy_lost), ("mIoU lost", step.miou_lost)):
        if lost is not None:
            row.metric(name, f"{lost:.1f} %", width="content", help=why)

    points = scenes.colors() if sample.labels is None else scenes.labels(sample.labels, classes)
    panes = {"Points": points, f"Voxels of size {sizes[chosen]:.3g}": scenes.voxels(voxels, sizes[chosen], classes)}
    show_scenes(panes, key="sample view", height=290, camera_key=picked.kind())
    charts = sweep_charts(sweep_of(picked, sizes), chosen, title, 220)
    for number, (column, chart) in enumerate(zip(st.columns(len(charts), gap="medium"), charts, strict=True)):
        with column:
            show_chart(chart, f"sweep {number}", tools=False)
