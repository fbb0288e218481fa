"""The choice of data set and sample. It is in the URL, and follows the user from page to page."""

from typing import NamedTuple

import streamlit as st

from sscn.data.catalog import available_datasets
from sscn.data.dataset import Dataset
from sscn.data.sample import Sample
from sscn.ui.text import plain

_SPLIT_NAMES = {"val": "validation", "train": "training", "test": "test"}


class Picked(NamedTuple):
    dataset: Dataset
    split: str
    sample: Sample


def pick_dataset() -> Dataset:
    datasets = {dataset.name: dataset for dataset in available_datasets()}
    dataset = datasets[
        st.sidebar.selectbox("Data set", datasets, key="data", bind="query-params", persist_state="session")
    ]
    st.sidebar.caption(plain(dataset.title))
    if all(dataset.generated for dataset in datasets.values()):
        st.sidebar.caption("For real data, run `sscn data add shapenet PATH` or `sscn data add nyuv2 PATH`.")
    return dataset


def pick_sample() -> Picked:
    dataset, bar = pick_dataset(), st.sidebar
    split_name = bar.selectbox(
        "Split",
        _SPLIT_NAMES,
        format_func=_SPLIT_NAMES.__getitem__,
        key="split",
        bind="query-params",
        persist_state="session",
    )
    split = dataset.split(split_name)
    rows = list(range(len(split)))
    if categories := sorted({category for category in split.categories if category}):
        first = categories.index("chair") if "chair" in categories else 0
        category = bar.selectbox(
            "Category", categories, first, key="category", bind="query-params", persist_state="session"
        )
        rows = [row for row in rows if split.categories[row] == category]
    number = bar.number_input(
        f"Sample, of {len(rows):,}", 1, len(rows), key="sample", bind="query-params", persist_state="session"
    )
    sample = split[rows[number - 1]]
    bar.caption(plain(f"{sample.name}{' (generated)' if sample.generated else ''}: {len(sample):,} points"))
    return Picked(dataset, split_name, sample)
