"""Results that all tabs share. Every cache is bounded, and torch is imported only by those that need it."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import streamlit as st

from sscn.ui.pickers import Picked
from sscn.ui.uploads import current_upload

if TYPE_CHECKING:
    from sscn.analysis.activations import Probe
    from sscn.analysis.voxel_sweep import Step, Voxels
    from sscn.data.sample import Sample
    from sscn.experiments.prediction.own_file import OwnFile
    from sscn.experiments.prediction.predictor import Prediction, Predictor, Request
    from sscn.inference.segmenter import Segmenter

_Version = tuple[Path, int]


def segmenter_of(checkpoint: Path) -> "Segmenter":
    """It is loaded again when training has written a newer one."""
    return _segmenter(_version(checkpoint))


def prediction_of(checkpoint: Path, picked: Picked, request: "Request") -> "Prediction":
    return _prediction(_version(checkpoint), picked, picked.key, request)


def probe_of(checkpoint: Path, picked: Picked, request: "Request", layer: int, plane: int | None) -> "Probe":
    return _probe(_version(checkpoint), picked, picked.key, request, layer, plane)


def voxels_at(picked: Picked, voxel_size: float) -> "Voxels":
    return _voxels(picked, picked.key, voxel_size)


def sweep_of(picked: Picked, sizes: dict[float, float]) -> "dict[float, Step]":
    return _sweep(picked, picked.key, sizes)


def _source(picked: Picked) -> "Sample | OwnFile":
    return current_upload().file if picked.uploaded else picked.sample


def _version(checkpoint: Path) -> _Version:
    return checkpoint, checkpoint.stat().st_mtime_ns


@st.cache_resource(max_entries=8, show_spinner="Loading the model. The first time, its kernels are compiled too.")
def _segmenter(version: _Version) -> "Segmenter":
    from sscn.inference.segmenter import load
    from sscn.kernels.cpu import backend  # noqa: F401  (compiles them while the spinner shows)

    return load(version[0])


@st.cache_resource(max_entries=8, show_spinner=False)
def _predictor(version: _Version) -> "Predictor":
    from sscn.experiments.prediction.predictor import Predictor

    return Predictor(_segmenter(version))


@st.cache_resource(max_entries=24, show_spinner=False)
def _prediction(version: _Version, _picked: Picked, sample_key: object, request: "Request") -> "Prediction":
    return _predictor(version).predict(_source(_picked), request)


@st.cache_resource(max_entries=8, show_spinner=False)
def _probe(
    version: _Version, _picked: Picked, sample_key: object, request: "Request", layer: int, plane: int | None
) -> "Probe":
    rotation = np.eye(3) if request.posed else _prediction(version, _picked, sample_key, request).rotation
    return _predictor(version).inspect(_source(_picked), request, rotation, layer, plane)


@st.cache_resource(max_entries=8, show_spinner=False)
def _voxels(_picked: Picked, sample_key: object, voxel_size: float) -> "Voxels":
    from sscn.analysis.voxel_sweep import voxels_of

    return voxels_of(_picked.sample, _picked.dataset.taxonomy, voxel_size)


@st.cache_resource(max_entries=64, show_spinner="Trying every voxel size.")
def _sweep(_picked: Picked, sample_key: object, sizes: dict[float, float]) -> "dict[float, Step]":
    from sscn.analysis.voxel_sweep import voxels_of

    return {name: voxels_of(_picked.sample, _picked.dataset.taxonomy, size).step for name, size in sizes.items()}
