"""The choice of data set and sample. It is in the URL, and follows the user from page to page."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

import streamlit as st

from sscn.data.catalog import available_datasets
from sscn.data.dataset import Dataset, Kind, Split
from sscn.data.sample import Sample
from sscn.ui.access import is_guest
from sscn.ui.text import plain
from sscn.ui.uploads import current_upload, offer_upload, pick_upload, put_upload_aside
from sscn.ui.widgets import IN_URL, obey_link

Value = TypeVar("Value")

_UPLOAD = "upload"
_SAMPLE_KEYS = ("split", "category", "sample")


class Picked(NamedTuple):
    """An upload has no labels and the split "upload". It comes with the chosen data set, under its own fingerprint."""

    dataset: Dataset
    split: str
    sample: Sample

    @property
    def key(self) -> tuple[str, ...]:
        """Stands for the sample in a cache."""
        return self.dataset.name, self.dataset.fingerprint, self.split, self.sample.name

    @property
    def uploaded(self) -> bool:
        return self.split == _UPLOAD

    def kind(self) -> Kind:
        return current_upload().file.kind if self.uploaded else self.dataset.kind


def pick_dataset() -> Dataset:
    datasets = {dataset.name: dataset for dataset in available_datasets()}
    first = next(iter(datasets))
    obey_link("data", {first: first})
    with st.sidebar:
        dataset = datasets[_select("Data set", "data", list(datasets))]
    advice = not is_guest() and all(dataset.generated for dataset in datasets.values())
    st.sidebar.caption(plain(dataset.title) + ". Add real data on the Data page." * advice)
    return dataset


def pick_sample(uploads: bool = True) -> Picked:
    dataset = pick_dataset()
    if "name" in st.query_params:
        put_upload_aside()
    with st.sidebar:
        choice, own = st.container(), st.container()
        if uploads:
            offer_upload()
        with own:
            upload = pick_upload() if uploads else None
        if upload:
            return Picked(replace(dataset, fingerprint=upload.key), _UPLOAD, upload.file.sample)
        with choice:
            return _pick_among(dataset)


def go_to_sample(dataset: Dataset, split_name: str, row: int) -> None:
    """For a callback."""
    _set_sample(dataset, split_name, row)
    _moved()


def rows_like(split: Split, category: str | None) -> list[int]:
    return [row for row, other in enumerate(split.categories) if other == category]


def _pick_among(dataset: Dataset) -> Picked:
    obey_link("split", {"val": "val", "validation": "val", "training": "train"})
    _find_named(dataset)
    names = [name for name in ("val", "train", "test") if name in dataset.splits]
    split_name = _select("Split", "split", names)
    split = dataset.split(split_name)
    categories = sorted(filter(None, set(split.categories)), key=lambda name: (name != "chair", name))
    rows = rows_like(split, _select("Category", "category", categories) if categories else None)
    box = partial(st.number_input, f"Sample, of {len(rows):,}", 1, len(rows))
    number = _following(box, "sample", range(1, len(rows) + 1))
    for column, (label, step) in zip(st.columns(2, gap="xsmall"), (("Previous", -1), ("Next", 1)), strict=True):
        target = dataset, split_name, rows[(number - 1 + step) % len(rows)]
        column.button(label, key=label, on_click=go_to_sample, args=target, shortcut=label[0], width="stretch")
    sample = split[rows[number - 1]]
    st.caption(plain(f"{sample.name}{' (generated)' if sample.generated else ''}: {len(sample):,} points"))
    return Picked(dataset, split_name, sample)


def _select(label: str, key: str, options: list[str]) -> str:
    return _following(partial(st.selectbox, label, options), key, options)


def _following(widget: Callable[..., Any], key: str, options: Sequence[Value]) -> Value:
    """Streamlit takes a value to the next page, unless it came in a link and the page has run only once."""
    page, last = st.session_state.get(f"last {key}", (None, None))
    if page != st.context.url and last in options[1:] and {key, "name"}.isdisjoint(st.query_params):
        st.session_state[key], st.query_params[key] = last, str(last)
    value = widget(key=key, on_change=_moved, **IN_URL)
    st.session_state[f"last {key}"] = st.context.url, value
    return value


def _find_named(dataset: Dataset) -> None:
    """A link's `name` decides the sample until the user chooses another."""
    if (name := st.query_params.get("name")) is None:
        return
    for split_name in sorted(dataset.splits, key=lambda split_name: split_name != st.query_params.get("split", "val")):
        if name in (names := dataset.split(split_name).names):
            _set_sample(dataset, split_name, names.index(name))
            return
    st.warning(plain(f"{dataset.name} has no sample named {name[:100]}."))


def _set_sample(dataset: Dataset, split_name: str, row: int) -> None:
    split = dataset.split(split_name)
    category = split.categories[row]
    st.session_state.update(split=split_name, sample=rows_like(split, category).index(row) + 1)
    if category:
        st.session_state["category"] = category


def _moved() -> None:
    put_upload_aside()
    if st.query_params.pop("name", None) is not None:
        # Assigning a widget's value is what writes it to the URL.
        st.session_state.update({key: st.session_state[key] for key in _SAMPLE_KEYS if key in st.session_state})
