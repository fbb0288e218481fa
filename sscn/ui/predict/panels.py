"""The Predict page's views of what one or two models make of a sample."""

from typing import NamedTuple

import numpy as np
import streamlit as st

from sscn.experiments.describe import count_text
from sscn.experiments.prediction.candidates import score_of
from sscn.experiments.prediction.predictor import Prediction, Request
from sscn.experiments.prediction.turning import rotation_matrix
from sscn.figures.palette import depth_image, label_image
from sscn.figures.samples import Scenes, error_image
from sscn.figures.scene import Figure
from sscn.inference.card import Card
from sscn.ui.cached import prediction_of
from sscn.ui.data.panels import show_images
from sscn.ui.pickers import Picked
from sscn.ui.predict.controls import Model
from sscn.ui.text import plain
from sscn.ui.uploads import current_upload
from sscn.ui.viewer import show_scenes
from sscn.ui.widgets import switch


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
    what = switch("Panes", options, "panes")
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
