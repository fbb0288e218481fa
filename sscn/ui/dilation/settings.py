"""The Dilation page's widgets. Each is in the address, under its key."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import streamlit as st

from sscn.analysis.grids import PATTERNS, Site, central_site, drawing_from_text, occupancy, site_from_text
from sscn.analysis.stack import Stack
from sscn.ui.access import is_guest
from sscn.ui.pickers import Picked, pick_sample
from sscn.ui.text import errors_shown
from sscn.ui.widgets import IN_URL, one_of

_RULE_BOOK_BYTES, _GUEST_RULE_BOOK_BYTES = 400_000_000, 120_000_000
_ONLY_IN_3D = {"voxels", "cut", "data", "split", "category", "sample", "name"}
_SITES, _FIELD = "active sites", "receptive field"

_DEFAULTS: dict[str, Any] = {"grid": "2D", "pattern": "curve", "drawing": "", "site": "", "picture": _SITES}
_DEFAULTS |= {"kernel": Stack.kernel_size, "depth": Stack.depth, "downsample": Stack.stride_every}
_GAP = {"pattern": "two pieces", "site": "15,14", "picture": _FIELD}
LESSONS: dict[str, tuple[int, dict[str, Any]]] = {
    "Dilation (Figure 2)": (2, {}),
    "One site (Figure 3)": (1, {"site": "9,22"}),
    "A gap stops SSC": (6, _GAP),
    "A stride crosses it": (6, _GAP | {"downsample": 3}),
    "In 3D": (2, {"grid": "3D"}),
}
"""The layer that each one shows, and the settings that are not the defaults."""


@dataclass(frozen=True)
class Settings:
    inputs: np.ndarray
    source: str
    """What the inputs are, in words."""
    stack: Stack
    site: Site | None
    show_field: bool
    cut_open: bool


def lesson_buttons() -> None:
    for number, (name, lesson) in enumerate(LESSONS.items(), 1):
        st.button(f"{number} · {name}", on_click=_open_lesson, args=lesson)


def _open_lesson(layer: int, changes: dict[str, Any]) -> None:
    st.query_params["layers"] = str(layer)
    st.session_state.update(_DEFAULTS | changes)


def choose_settings() -> Settings:
    """From the sidebar. Settings that would take too much memory are refused."""
    if "grid" not in st.session_state and "grid" not in st.query_params and _ONLY_IN_3D & set(st.query_params):
        st.session_state.grid = st.query_params["grid"] = "3D"  # the address names a sample, or how to show one
    with st.sidebar:
        grid = st.radio("Input", ["2D", "3D"], key="grid", on_change=_forget, args=["site"], horizontal=True, **IN_URL)
        is_3d = grid == "3D"
        source_widgets = st.container()
        show_field = one_of("Show", [_SITES, _FIELD], "picture") == _FIELD
        stack = _choose_stack()
        site_text = st.text_input("Site", key="site", placeholder="click one in a picture", **IN_URL)
    with source_widgets:
        inputs, source = _choose_sample() if is_3d else _choose_pattern()
        cut_help = "Hide the woken sites in front of the middle, or of the chosen site."
        cut_open = is_3d and st.toggle("Cut open", True, key="cut", help=cut_help, **IN_URL)

    stack.check_memory(inputs, _GUEST_RULE_BOOK_BYTES if is_guest() else _RULE_BOOK_BYTES)
    site = central_site(inputs) if show_field else None
    with st.container(), errors_shown():  # always there, so that a message does not make the player start again
        if site_text:
            site = site_from_text(site_text, inputs)
    return Settings(inputs, source, stack, site, show_field, cut_open)


def _choose_pattern() -> tuple[np.ndarray, str]:
    name = st.selectbox("Pattern", PATTERNS, key="pattern", on_change=_forget, args=["drawing", "site"], **IN_URL)
    # The player sets the drawing. It is a widget so that the address and the Back button treat it like the rest.
    st.html("<style>.st-key-drawing { display: none }</style>")
    if drawing := st.text_input("Drawing", key="drawing", **IN_URL):
        st.button("Discard the drawing", on_click=_forget, args=["drawing"])
        return drawing_from_text(drawing), "a drawing"
    return PATTERNS[name](), name


def _choose_sample() -> tuple[np.ndarray, str]:
    size = st.select_slider(
        "Voxels across", [16, 24, 32, 48, 64], 32, key="voxels", on_change=_forget, args=["site"], **IN_URL
    )
    picked = pick_sample()
    name = picked.sample.name + " (generated)" * picked.sample.generated
    st.caption("A generated sample. " * picked.sample.generated + "Choose another sample at the foot of this bar.")
    return _occupancy(picked, picked.key, size), name


def _choose_stack() -> Stack:
    kernel_size = one_of("Kernel size", [3, 5, 7], "kernel")
    stride_every = one_of(
        "Downsample every … layers",
        [0, 2, 3, 4],
        "downsample",
        format_func=lambda layers: str(layers or "never"),
        help="Those layers have size 2 and stride 2. Among SSC layers they are SC, as in the paper's networks.",
    )
    left, right = st.columns(2)
    depth = left.slider("Depth", 1, 12, Stack.depth, key="depth", **IN_URL)
    planes = right.number_input("Planes, m = n", 1, 1024, Stack.planes, key="planes", **IN_URL)
    return Stack(kernel_size, depth, stride_every, planes)


def _forget(*keys: str) -> None:
    st.session_state.update(dict.fromkeys(keys, ""))


@st.cache_data(max_entries=32, show_spinner=False)
def _occupancy(_picked: Picked, key: tuple[str, ...], size: int) -> np.ndarray:
    return occupancy(_picked.sample.points[_picked.sample.usable], size)
