"""The widgets that state an experiment. It is in the URL, and follows the user between Network and Train."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from sscn.data.dataset import Dataset
from sscn.errors import InputError
from sscn.experiments.config_reader import parse_settings
from sscn.experiments.draft import Draft, presets_for
from sscn.inference.card import MAX_VIEWS
from sscn.ui.text import plain

_DRAFT, _REFUSAL = "experiment draft", "experiment refusal"


def experiment_form(dataset: Dataset, *, training: bool) -> Draft:
    """Always a valid experiment: a change that would not be is refused with its reason."""
    presets = _presets(dataset, dataset.name, dataset.fingerprint)
    draft = st.session_state[_DRAFT] = _current(dataset.name, list(presets))
    st.query_params.update({"preset": draft.preset, "set": draft.assignments()})
    config, model = draft.config, draft.config.model

    top = st.container(horizontal=True, vertical_alignment="bottom")
    preset = _bound("preset", draft.preset, lambda name: Draft(name, dataset.name))
    top.selectbox("Preset", presets, format_func=lambda name: f"{name}: {presets[name]}", **preset)
    if training:
        if dataset.kind == "shapes":
            top.selectbox("Protocol", ["aligned", "rotated"], width=130, **_setting(draft, "protocol"))
        top.number_input("Epochs", step=1.0, format="%g", width=150, **_setting(draft, "training.epochs", float))
    _all_settings(top, draft)

    row = st.container(horizontal=True, vertical_alignment="bottom")
    row.selectbox("Family", draft.families(), width=160, **_bound("family", model.family, draft.of_family))
    widths = _bound("widths", ", ".join(map(str, model.widths)), lambda text: _with_widths(draft, text))
    row.text_input("Widths", help="The planes of each scale.", **widths)
    row.number_input("Blocks", 1, 32, width=130, help="On each scale.", **_setting(draft, "model.blocks"))
    if config.input.layout == "sphere":
        about = "A shape's diameter in voxels."
        row.number_input("Scale S", 2, 1024, step=8, width=130, help=about, **_setting(draft, "input.scale"))
    else:
        about = "In metres." if config.input.layout == "metric" else "In pixels and centimetres."
        size = _setting(draft, "input.voxel_size", float)
        row.number_input("Voxel size", step=0.01, format="%g", width=150, help=about, **size)
    row.number_input("Views", 1, MAX_VIEWS, width=130, help="In scoring and prediction.", **_setting(draft, "views"))
    row.toggle("Residual", **_setting(draft, "model.residual"))
    if refusal := st.session_state.pop(_REFUSAL, None):
        st.error(plain(refusal))
    return draft


def adopt(make: Callable[[], Draft]) -> None:
    """For a callback that changes the experiment."""
    try:
        draft = make()
        _ = draft.config
    except InputError as error:
        st.session_state[_REFUSAL] = str(error)
    else:
        st.session_state[_DRAFT] = draft
        st.query_params.update({"preset": draft.preset, "set": draft.assignments()})


def _current(dataset: str, presets: list[str]) -> Draft:
    """The URL's, or else the one from the page before, or else the first preset."""
    before: Draft | None = st.session_state.get(_DRAFT)
    if before and before.dataset != dataset:
        return Draft(presets[0], dataset)
    if "preset" not in st.query_params and "set" not in st.query_params:
        return before or Draft(presets[0], dataset)
    draft = Draft(preset if (preset := st.query_params.get("preset")) in presets else presets[0], dataset)
    try:
        return draft.changed(parse_settings("\n".join(st.query_params.get_all("set")), "The address"))
    except InputError as error:
        st.session_state[_REFUSAL] = str(error)
        return draft


def _bound(name: str, value: Any, draft_with: Callable[[Any], Draft]) -> dict[str, Any]:
    """A widget's arguments, so that it shows `value` and a change goes through `draft_with`."""
    key = f"experiment {name}"
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: adopt(lambda: draft_with(st.session_state[key]))}


def _setting(draft: Draft, key: str, shown: Callable[[Any], Any] = lambda value: value) -> dict[str, Any]:
    # The draft is read when the change comes, since a quick user's earlier change may come in the same run.
    value = shown(draft.config.settings()[key])
    return _bound(key, value, lambda chosen: st.session_state[_DRAFT].changed({key: chosen}))


def _with_widths(draft: Draft, text: str) -> Draft:
    try:
        widths = [int(word) for word in text.replace(",", " ").split()]
    except ValueError:
        raise InputError(f"Widths are whole numbers, as in 16, 32, 48, not {text!r}.") from None
    return st.session_state.get(_DRAFT, draft).changed({"model.widths": widths})


def _all_settings(row: DeltaGenerator, draft: Draft) -> None:
    def rewritten(text: str) -> Draft:
        return Draft(draft.preset, draft.dataset).changed(parse_settings(text, "Your changes"))

    with row.popover("All settings"):
        changes = _bound("changes", "\n".join(draft.assignments()), rewritten)
        st.text_area("Your changes, as TOML", placeholder="training.batch_size = 8", width=420, **changes)
        st.code(draft.config.to_toml(), "toml", height=280)


@st.cache_resource(max_entries=16, show_spinner=False)
def _presets(_dataset: Dataset, name: str, fingerprint: str) -> dict[str, str]:
    return presets_for(_dataset)
