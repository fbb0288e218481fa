"""What a config leaves out follows from its protocol, its data set, its family and the model that it starts from."""

import math
from collections.abc import Mapping
from typing import Any

from sscn.data.catalog import BUILT_IN, open_dataset
from sscn.data.dataset import Dataset
from sscn.inference.card import Card

USUAL_PROTOCOL = {"shapes": "aligned", "frames": "nyuv2", "scans": "custom"}

_OF_PROTOCOL: dict[str, dict[str, Any]] = {
    "rotated": {},
    "aligned": {"input.features": ["density", "position"], "augmentation.stretch": 0.1},
    "nyuv2": {
        "input.layout": "pixels",
        "input.features": ["color", "one"],
        "augmentation.turn": 0.1,
        "augmentation.shear": 0.05,
        "training.batch_size": 2,
        "training.learning_rate": 0.01,
    },
    "custom": {"input.layout": "metric", "input.features": ["one"], "training.batch_size": 2},
}
_OF_FAMILY: dict[str, dict[str, Any]] = {
    "ssc-c3": {"model.widths": [16], "model.blocks": 4},
    "shape-context": {"model.widths": [64, 64]},
    "multiview-2d": {"views": 10},
    "dense-2d": {"input.layout": "flat", "input.features": ["color", "position"]},
}
_SAMPLES_SEEN = 600  # in training on scans, however few there are


def layouts_of(protocol: str) -> tuple[str, ...]:
    return {"nyuv2": ("pixels", "flat", "metric"), "custom": ("metric", "sphere")}.get(protocol, ("sphere",))


def defaults_for(stated: Mapping[str, Any], parent: Card | None) -> dict[str, Any]:
    """Under dotted keys. `stated` has the data set and the protocol, and `parent` is the model to start from."""
    protocol, family = str(stated["protocol"]), str(stated.get("model.family", parent and parent.model.family))
    dataset = open_dataset(stated["dataset"]) if parent or stated["dataset"] not in BUILT_IN else None
    survey = dataset.survey if dataset and protocol == "custom" else None
    defaults = dict(_OF_PROTOCOL.get(protocol, {}))
    if dataset and survey:
        defaults |= _of_scans(dataset, family)
    defaults |= _OF_FAMILY.get(family, {})
    if parent and parent.input.layout in layouts_of(protocol):
        defaults["input.layout"] = parent.input.layout
    layout = stated.get("input.layout", defaults.get("input.layout", "sphere"))
    if layout == "metric":
        defaults["input.voxel_size"] = survey.voxel_size if survey else 0.05
    if survey:
        shape = ["height", "normals"] if layout == "metric" else ["density", "position"]
        defaults["input.features"] = ["color"] * survey.colors + shape
        defaults |= {"input.ground": 96, "training.window": 128} if layout == "metric" else {}
    if dataset and parent:
        defaults |= {f"model.{key}": value for key, value in parent.model} | {"training.learning_rate": 0.005}
        defaults |= _inherited_input(parent, dataset, protocol) if layout == parent.input.layout else {}
    return defaults


def _of_scans(dataset: Dataset, family: str) -> dict[str, Any]:
    return {
        "model.widths": [16, 32, 48, 64, 80],
        "input.layout": "sphere" if family in ("dense-3d", "multiview-2d") else "metric",
        "augmentation.turn": 3.1416,
        "augmentation.zoom": 0.1,
        "augmentation.color": 0.1,
        "training.epochs": max(2, math.ceil(_SAMPLES_SEEN / len(dataset.split("train")))),
        "training.learning_rate": 0.01,
    }


def _inherited_input(parent: Card, dataset: Dataset, protocol: str) -> dict[str, Any]:
    """Its settings, as far as this data allows them."""
    settings, survey = parent.input.model_dump(), dataset.survey
    if not (survey.colors if survey else dataset.kind == "frames"):
        settings["features"] = [feature for feature in settings["features"] if feature != "color"] or ["one"]
    settings["level"] &= protocol == "nyuv2"
    if survey and parent.input.layout == "metric":
        if not settings["ground"]:
            del settings["ground"]  # a window of a scan has no one floor
        if not 0.5 <= settings["voxel_size"] / survey.voxel_size <= 2:
            del settings["voxel_size"]  # a room's voxels are of no use on a landscape
    return {f"input.{key}": value for key, value in settings.items()}
