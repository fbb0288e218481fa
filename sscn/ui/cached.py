"""Results that all tabs share. Every cache is bounded."""

from pathlib import Path

import streamlit as st

from sscn.analysis.growth import Growth, grow
from sscn.inference.segmenter import Segmenter, load
from sscn.ui.pickers import Picked


def growth_of(picked: Picked, voxels_across: int, layers: int) -> Growth:
    return _growth(picked, picked.dataset.fingerprint, picked.sample.name, voxels_across, layers)


def segmenter_of(checkpoint: Path) -> Segmenter:
    """It is loaded again when training has written a newer one."""
    return _segmenter(checkpoint, checkpoint.stat().st_mtime_ns)


@st.cache_resource(max_entries=8, show_spinner=False)
def _growth(_picked: Picked, data: str, name: str, voxels_across: int, layers: int) -> Growth:
    return grow(_picked.sample.points[_picked.sample.usable], voxels_across, layers)


@st.cache_resource(max_entries=4, show_spinner="Loading the model. The first time, its kernels are compiled too.")
def _segmenter(checkpoint: Path, written: int) -> Segmenter:
    from sscn.kernels.cpu import backend  # noqa: F401  (compiles them while the spinner shows)

    return load(checkpoint)
