"""The Predict page's choices: one or two models, and how the sample is handed to them."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import streamlit as st

from sscn.experiments.prediction.candidates import candidates
from sscn.experiments.prediction.predictor import Request
from sscn.experiments.run import Listed
from sscn.inference.card import MAX_VIEWS, Card
from sscn.ui.access import is_guest
from sscn.ui.cached import segmenter_of
from sscn.ui.pickers import Picked
from sscn.ui.text import errors_shown
from sscn.ui.uploads import kept_file, naming_only_files, saved, scratch_folder
from sscn.ui.widgets import IN_URL, obey_link

_GUEST_VIEWS = 10
_LOADED = "loaded checkpoint"


class Model(NamedTuple):
    name: str
    checkpoint: Path
    entry: Listed | None
    """None for an uploaded checkpoint."""

    @property
    def card(self) -> Card:
        return segmenter_of(self.checkpoint).card


class _Loaded(NamedTuple):
    file_id: str
    folder: TemporaryDirectory[str]  # it is removed with the session
    model: Model


def offer_checkpoint() -> None:
    if is_guest():
        return
    with st.popover("Load a checkpoint"), errors_shown():
        file = kept_file("A run's model.safetensors", "own checkpoint", type="safetensors")
        loaded = st.session_state.get(_LOADED)
        if file and (loaded is None or loaded.file_id != file.file_id):
            folder = scratch_folder()
            model = Model(f"{file.name} (loaded)", saved(file, folder.name), None)
            with naming_only_files(folder.name):
                segmenter_of(model.checkpoint)
            st.session_state.update({_LOADED: _Loaded(file.file_id, folder, model), "model": model.name})


def pick_models(picked: Picked) -> tuple[list[Model], list[Listed]]:
    """The chosen ones, and all runs that were on offer."""
    entries = candidates(picked.sample, picked.kind(), None if picked.uploaded else picked.dataset)
    models = {entry.run.name: Model(entry.run.name, entry.run.checkpoint, entry) for entry in entries}
    if loaded := st.session_state.get(_LOADED):
        models[loaded.model.name] = loaded.model
    if not models:
        return [], entries
    default = next(iter(models))
    for key, usual in (("model", default), ("versus", None)):
        if st.session_state.get(key, usual) not in (usual, *models):  # it was chosen for other data
            st.session_state[key] = usual
    obey_link("model", {default: default})
    first = st.selectbox("Model", models, key="model", **IN_URL)
    second = st.selectbox("Versus", models, None, key="versus", placeholder="A second model", **IN_URL)
    return [models[name] for name in (first, second) if name], entries


def pick_request(picked: Picked, models: list[Model]) -> Request:
    cards, is_cloud = [model.card for model in models], picked.sample.depth is None
    views = st.number_input(
        "Views",
        1,
        _GUEST_VIEWS if is_guest() else MAX_VIEWS,
        None,
        key="views",
        placeholder=" and ".join(dict.fromkeys(str(card.views) for card in cards)),
        help="Logits are summed over mirrored and shifted copies. Empty: as many as in the model's own score.",
        width=90,
        **IN_URL,
    )
    turn = _angle("Turn", "About the vertical.") if is_cloud else 0
    tilt = _angle("Tilt", "About Z." if is_cloud else "Rolls the camera about its line of sight.")
    request = Request(views, turn, tilt, category=picked.sample.category)
    categories = sorted({category.name for card in cards for category in card.taxonomy.categories})
    if categories and picked.sample.category is None:
        category = st.selectbox("Category", categories, None, key="as", placeholder="likeliest", width=140, **IN_URL)
        request = request._replace(category=category)
    if picked.uploaded:
        return request._replace(posed=False)
    if is_cloud and any(card.protocol == "aligned" for card in cards):
        advice = "A model of aligned shapes tries all 24 quarter turns, and keeps the one of which it is surest."
        return request._replace(posed=not st.toggle("Find the pose", key="orient", help=advice, **IN_URL))
    return request


def _angle(label: str, about: str) -> int:
    return st.slider(label, -180, 180, 0, 15, format="%d°", key=label.lower(), help=about, width=120, **IN_URL)
