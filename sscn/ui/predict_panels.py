"""The Predict page's views of what one or two models make of a sample."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import streamlit as st

from sscn.data.formats import OUTPUT_SUFFIXES, Labelled, Scan
from sscn.experiments.candidates import score_of, worst_samples
from sscn.experiments.describe import count_text
from sscn.experiments.prediction import Prediction, Request
from sscn.experiments.turning import rotation_matrix
from sscn.figures.layer_chart import layer_chart
from sscn.figures.palette import depth_image, label_image
from sscn.figures.samples import Scenes, error_image
from sscn.figures.scene import Figure
from sscn.inference.card import Card
from sscn.ui.access import is_guest
from sscn.ui.cached import prediction_of, probe_of
from sscn.ui.data_panels import show_images
from sscn.ui.gallery import show_thumbnails
from sscn.ui.pickers import IN_URL, Picked
from sscn.ui.predict_controls import Model
from sscn.ui.text import plain
from sscn.ui.tradeoff import show_chart
from sscn.ui.uploads import current_upload
from sscn.ui.viewer import show_scenes

_WORST = 24


class Outcome(NamedTuple):
    model: Model
    card: Card
    prediction: Prediction
    score: float | None


def outcome_of(model: Model, picked: Picked, request: Request) -> Outcome:
    card, prediction = model.card, prediction_of(model.checkpoint, picked, request)
    return Outcome(model, card, prediction, score_of(card, picked.dataset, picked.sample, prediction.labels))


def show_predictions(picked: Picked, request: Request, outcomes: list[Outcome]) -> None:
    sample, pose = picked.sample, rotation_matrix(request.turn, request.tilt)
    if picked.uploaded and not (current_upload().file.knows_up or request.turn or request.tilt):
        pose = outcomes[0].prediction.rotation
    scenes = Scenes(sample, pose, panes=4)
    if sample.labels is None:
        panes = {"Input": scenes.colors()}
    else:
        panes = {"Truth": scenes.labels(sample.labels, picked.dataset.taxonomy.classes)}
    with st.container():  # always there, so that the panes below are not built anew
        with st.container(horizontal=True, vertical_alignment="center"):
            panes |= _alone(scenes, *outcomes) if len(outcomes) == 1 else _together(scenes, *outcomes)
            _mark_training_sample(picked, outcomes)
        if sample.depth is not None:
            _show_images(picked, outcomes)
    show_scenes(panes, key="sample view", camera_key=picked.kind())


def _alone(scenes: Scenes, outcome: Outcome) -> dict[str, Figure]:
    panes = {_with_score("Prediction", outcome): _pane(scenes, outcome, "Labels")}
    return panes | {what: _pane(scenes, outcome, what) for what in _other_panes([outcome])}


def _together(scenes: Scenes, first: Outcome, second: Outcome) -> dict[str, Figure]:
    options = ["Labels", *_other_panes([first, second])]
    what = st.segmented_control(
        "Panes", options, default="Labels", required=True, key="panes", label_visibility="collapsed", **IN_URL
    )
    panes = {
        f"{_with_score(letter, outcome)} · {outcome.model.name}": _pane(scenes, outcome, what)
        for letter, outcome in (("A", first), ("B", second))
    }
    labels = first.prediction.labels, second.prediction.labels
    if "Errors" in options:
        panes["Which is right"] = scenes.who_is_right(*labels)
    elif first.card.taxonomy == second.card.taxonomy:
        panes["Where they differ"] = scenes.differences(*labels)
    return panes


def _other_panes(outcomes: list[Outcome]) -> list[str]:
    return ["Confidence"] if any(outcome.score is None for outcome in outcomes) else ["Errors", "Confidence"]


def _with_score(title: str, outcome: Outcome) -> str:
    return title if outcome.score is None else f"{title}: {outcome.score:.1f} %"


def _pane(scenes: Scenes, outcome: Outcome, what: str) -> Figure:
    labels, confidence = outcome.prediction.labels, outcome.prediction.confidence
    if what == "Labels":
        return scenes.labels(labels, outcome.card.taxonomy.classes)
    return scenes.errors(labels) if what == "Errors" else scenes.confidence(confidence)


def _show_images(picked: Picked, outcomes: list[Outcome]) -> None:
    """Images of labels stand above the panes that show the same."""
    sample, first = picked.sample, outcomes[0]
    assert sample.depth is not None and sample.colors is not None
    images = {"Photograph": sample.colors} if sample.labels is None else {"Truth": label_image(sample.labels)}
    for name, outcome in zip(("Prediction",) if len(outcomes) == 1 else "AB", outcomes, strict=True):
        images[name] = label_image(outcome.prediction.labels)
    if len(outcomes) == 1 and first.score is not None and sample.labels is not None:
        images["Errors"] = error_image(sample.labels, first.prediction.labels)
    if sample.labels is None:
        images["Depth"] = depth_image(sample.depth)
    show_images(images | {"Photograph": sample.colors}, sample)


def show_scores(picked: Picked, request: Request, outcomes: list[Outcome]) -> None:
    for letter, outcome in zip(("",) if len(outcomes) == 1 else ("A: ", "B: "), outcomes, strict=True):
        prediction, row = outcome.prediction, st.container(horizontal=True, gap="medium")
        if outcome.score is not None:
            name = "mIoU" if picked.sample.category or outcome.card.taxonomy.codes else "Accuracy"
            row.metric(letter + name, f"{outcome.score:.1f} %", width="content")
        elif prediction.category:
            row.metric(f"{letter}Category", plain(prediction.category), width="content")
        over = f"Over {prediction.views} view(s){'' if request.posed else ', and any search for the pose'}."
        row.metric("FLOPs", count_text(prediction.flops), width="content", help=over)
        how = f"From points to labels, timed once on this machine. {over}"
        row.metric("Latency", f"{prediction.seconds * 1000:,.0f} ms", width="content", help=how)
        st.caption(plain(" ".join(_remarks(picked, outcome))))


def _mark_training_sample(picked: Picked, outcomes: list[Outcome]) -> None:
    names = [outcome.model.name for outcome in outcomes if outcome.card.dataset == picked.dataset.name]
    if names and picked.split == "train":
        text = f"{' and '.join(dict.fromkeys(names))} trained on this sample: expect less on new ones"
        st.badge(plain(text), color="orange")


def _remarks(picked: Picked, outcome: Outcome) -> list[str]:
    model, card = outcome.model, outcome.card
    data = f"generated data ({card.dataset})" if card.generated else card.dataset
    poses = {"aligned": ", in one pose", "rotated": ", in every pose"}.get(card.protocol, "")
    remarks = [f"{model.name} ({card.model.family}) was trained on {data}{poses}."]
    if model.entry and model.entry.summary is None:
        remarks.append("This run has not finished: you see its latest checkpoint.")
    if picked.sample.generated and not card.generated:
        remarks.append("This sample is generated.")
    if not np.array_equal(outcome.prediction.rotation, np.eye(3)):
        remarks.append("It turned the sample into the pose that it knows.")
    if outcome.score is None and picked.sample.labels is not None:
        remarks.append("The sample has no labels in this model's classes, so there is no score.")
    return remarks


def show_layers(picked: Picked, request: Request, models: list[Model]) -> None:
    row = st.container(horizontal=True, vertical_alignment="bottom", gap="medium")
    model = _one_of(models, row)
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
        show_chart(layer_chart(layers, index, 340), "layer sites", config={"displayModeBar": False})


def show_worst(picked: Picked, models: list[Model]) -> None:
    model = _one_of(models, st.container())
    scores = worst_samples(model.entry, picked.dataset, _WORST) if model.entry else {}
    if not scores:
        st.info(
            plain(f"{model.name} has no stored scores on this data. A run gets them, for its own data, as it ends.")
        )
        return
    rows = {name: row for row, name in enumerate(picked.dataset.split("val").names)}
    captions = {rows[name]: f"{score:.1f} %" for name, score in scores.items() if name in rows}
    show_thumbnails(picked, "val", captions, 8, opened=lambda: st.session_state.update(look="Labels"))


def _one_of(models: list[Model], place: st.delta_generator.DeltaGenerator) -> Model:
    if len(models) == 1:
        return models[0]
    letter = place.segmented_control("Of model", ["A", "B"], default="A", required=True, key="of", **IN_URL)
    return models["AB".index(letter)]


def offer_labels(picked: Picked, outcomes: list[Outcome]) -> None:
    """A file is written only once its button is clicked."""
    if is_guest():
        return
    scan = current_upload().file.scan if picked.uploaded else None
    suffixes = [suffix for suffix in OUTPUT_SUFFIXES if suffix != ".png" or picked.sample.depth is not None]
    with st.popover("Download the labels"):
        st.caption("One label for each point, in the sample's own order and coordinates.")
        if picked.kind() == "scans" and not scan:
            st.caption("A data set's scans are upright and centred. For the file's coordinates, open the file itself.")
        for number, outcome in enumerate(outcomes):
            st.text(outcome.model.name)
            row = st.container(horizontal=True, gap="xsmall")
            for suffix in suffixes:
                name = f"{Path(picked.sample.name).stem}-labels{suffix}"
                content = partial(labels_file, picked, scan, outcome, suffix)
                row.download_button(suffix[1:].upper(), content, name, key=f"{number}{suffix}", on_click="ignore")


def labels_file(picked: Picked, scan: Scan | None, outcome: Outcome, suffix: str) -> bytes:
    sample, prediction = picked.sample, outcome.prediction
    if scan is None:
        points = np.full((len(sample), 3), np.nan)
        points[sample.usable] = sample.points[sample.usable]
        scan = Scan(name=sample.name, points=points, colors=sample.colors, depth=sample.depth)
    paint = label_image if scan.colors is None and suffix == ".ply" else None
    return Labelled(scan, prediction.labels, outcome.card.taxonomy, prediction.confidence, paint).to_bytes(suffix)
