"""Why a model answers as it does: its layers on a sample, and the samples that it gets most wrong."""

import streamlit as st

from sscn.experiments.prediction.candidates import worst_samples
from sscn.experiments.prediction.predictor import Request
from sscn.figures.layer_chart import layer_chart
from sscn.figures.samples import Scenes
from sscn.ui.cached import probe_of
from sscn.ui.charts import show_chart
from sscn.ui.gallery import show_thumbnails
from sscn.ui.pickers import Picked
from sscn.ui.predict.controls import Model
from sscn.ui.text import plain
from sscn.ui.viewer import show_scenes
from sscn.ui.widgets import IN_URL, one_of

_WORST = 24


def show_layers(picked: Picked, request: Request, models: list[Model]) -> None:
    row = st.container(horizontal=True, vertical_alignment="bottom", gap="medium")
    with row:
        model = _chosen(models)
    layers = probe_of(model.checkpoint, picked, request, 0, None).layers
    numbers = range(1, len(layers) + 1)
    index = row.select_slider("Layer", numbers, key="layer", **IN_URL) - 1
    layer = layers[index]
    plane = row.number_input(
        f"Plane, of {layer.planes}", 1, layer.planes, None, key="plane", placeholder="all", width=140, **IN_URL
    )
    probe = probe_of(model.checkpoint, picked, request, index, plane and plane - 1)
    scenes = Scenes(picked.sample).layer(probe, f"plane {plane}" if plane else "root mean square")
    titles = f"Input: {len(probe.inputs):,} sites", f"Layer {index + 1}, {layer.kind}: {layer.sites:,} sites"
    panes, chart = st.columns([2, 1], gap="medium")
    with panes:
        show_scenes(dict(zip(titles, scenes, strict=True)), key="sample view", camera_key=picked.kind())
    with chart:
        show_chart(layer_chart(layers, index, 340), "layer sites", tools=False)


def show_worst(picked: Picked, models: list[Model]) -> None:
    model = _chosen(models)
    scores = worst_samples(model.entry, picked.dataset, _WORST) if model.entry else {}
    if not scores:
        st.info(
            plain(f"{model.name} has no stored scores on this data. A run gets them, for its own data, as it ends.")
        )
        return
    rows = {name: row for row, name in enumerate(picked.dataset.split("val").names)}
    captions = {rows[name]: f"{score:.1f} %" for name, score in scores.items() if name in rows}
    show_thumbnails(picked, "val", captions, 8, opened=lambda: st.session_state.update(look="Labels"))


def _chosen(models: list[Model]) -> Model:
    return models[0] if len(models) == 1 else models["AB".index(one_of("Of model", ["A", "B"], "of"))]
