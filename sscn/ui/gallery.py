"""Thumbnails that open their samples."""

from collections.abc import Callable, Mapping
from functools import partial

import streamlit as st

from sscn.data.dataset import Dataset
from sscn.figures.thumbnails import thumbnail
from sscn.ui.pickers import Picked, go_to_sample, rows_like
from sscn.ui.text import plain

# A picture in a label is meant to be an icon.
_STYLE = """<style>
.st-key-gallery button { padding: 3px; }
.st-key-gallery button img { display: block; width: 100%; max-height: none !important; border-radius: 3px; }
.st-key-gallery button p { font-size: 0.8rem; }
.st-key-gallery button[kind=primary] { background: none; color: inherit; outline: 2px solid; outline-color: #2f81d6; }
</style>"""
_STRIP, _PAGE = 10, 32


def show_strip(picked: Picked) -> None:
    """The chosen sample among its neighbours."""
    rows, at = _place(picked)
    first = at - at % _STRIP
    show_thumbnails(picked, picked.split, dict.fromkeys(rows[first : first + _STRIP], ""), _STRIP)


def show_gallery(picked: Picked, opened: Callable[[], object]) -> None:
    rows, at = _place(picked)
    pages, holder = -(-len(rows) // _PAGE), st.container()
    page = st.pagination(pages, default=at // _PAGE + 1, key=f"gallery page {picked.key}") if pages > 1 else 1
    numbers = range(len(rows))[(page - 1) * _PAGE : page * _PAGE]
    with holder:
        show_thumbnails(picked, picked.split, {rows[number]: str(number + 1) for number in numbers}, 8, opened)


def show_thumbnails(
    picked: Picked, split: str, captions: Mapping[int, str], columns: int, opened: Callable[[], object] = lambda: None
) -> None:
    """`captions` are by row of the split. `opened` is called after a click."""

    def open_sample(row: int) -> None:
        go_to_sample(picked.dataset, split, row)
        opened()

    st.html(_STYLE)
    grid = st.container(key="gallery").grid(columns, min_column_width=60, gap="xsmall")
    names = picked.dataset.split(split).names
    for row, caption in captions.items():
        picture = _thumbnail(picked.dataset, picked.dataset.fingerprint, split, row)
        grid.button(
            f"![{plain(names[row])}]({picture}){plain(caption)}",
            key=f"thumbnail {row}",
            on_click=partial(open_sample, row),
            type="primary" if (split, names[row]) == (picked.split, picked.sample.name) else "secondary",
            width="stretch",
            wrap=True,
        )


def _place(picked: Picked) -> tuple[list[int], int]:
    return rows_like(picked.dataset.split(picked.split), picked.sample.category), st.session_state["sample"] - 1


@st.cache_resource(max_entries=1000, show_spinner=False)
def _thumbnail(_dataset: Dataset, fingerprint: str, split: str, row: int) -> str:
    return thumbnail(_dataset.split(split)[row])
