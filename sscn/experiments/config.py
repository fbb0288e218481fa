"""Every setting of one experiment, and the rules between them."""

import hashlib
import math
from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self

import tomli_w
from pydantic import Field, model_validator

from sscn.data.dataset import Dataset
from sscn.errors import InputError
from sscn.experiments.defaults import layouts_of
from sscn.inference.card import MAX_VIEWS, Architecture, Card, Input, Protocol, Settings
from sscn.inference.views import Augmentation

_MAX_SIZE = 4_000_000  # over 100 million weights, ten times FCN B
_FOR_ONE_KIND = (
    ("training.pixel_stride", 1, "frames"),
    ("augmentation.crop", 0, "frames"),
    ("training.window", 0, "scans"),
)


class Training(Settings):
    epochs: float = Field(10, gt=0, le=10_000)
    batch_size: int = Field(16, ge=1, le=4096)
    optimizer: Literal["muon", "adamw", "sgd"] = "muon"
    """SGD has Nesterov momentum 0.9."""
    learning_rate: float = Field(0.02, gt=0)
    weight_decay: float = Field(0.01, ge=0)
    schedule: Literal["linear", "exponential"] = "linear"
    """Linear: up over the first twentieth of the steps, then down to zero. Exponential: by `decay` each epoch."""
    decay: float = Field(0.04, ge=0)
    category_weight: float = Field(0.1, ge=0, le=1)
    """The weight in the loss of telling a shape's category, beside 1 for telling its parts. The paper's is 1."""
    pixel_stride: int = Field(1, ge=1, le=16)
    """Train on every n-th row and column of a frame. Where voxels hold many pixels, that loses little."""
    window: int = Field(0, ge=0, le=100_000)
    """Train on a random upright column of each scan, this many voxels wide; 0 is the whole scan."""
    start_from: str = ""
    """A shipped model, a run or a checkpoint to fine-tune."""

    def steps(self, samples: int) -> int:
        return math.ceil(self.epochs * samples / self.batch_size)


class Config(Settings):
    """A stored run takes the default for a setting that was added after it. So a new setting's default here is the
    old behaviour, and a better one goes in defaults.py."""

    dataset: str
    protocol: Protocol
    seed: int = Field(0, ge=0, lt=2**32)
    views: int = Field(1, ge=1, le=MAX_VIEWS)
    """For the final score, and the default in prediction."""
    model: Architecture = Architecture()
    input: Input = Input()
    augmentation: Augmentation = Augmentation()
    training: Training = Training()

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if self.input.layout not in (layouts := layouts_of(self.protocol)):
            raise ValueError(f"the {self.protocol} protocol needs input.layout {' or '.join(layouts)}")
        needed = {"dense-3d": "sphere", "multiview-2d": "sphere", "dense-2d": "flat"}.get(self.model.family)
        if needed not in (None, self.input.layout):
            raise ValueError(f"{self.model.family} needs input.layout {needed}, which is not this experiment's")
        if self.model.family == "dense-2d" and "normals" in self.input.features:
            raise ValueError("dense-2d has no 3D neighbourhoods from which to estimate normals")
        unused = "voxel_size" if self.input.layout == "sphere" else "scale"
        if getattr(self.input, unused) != getattr(Input(), unused):
            raise ValueError(f"input.{unused} has no effect on the {self.input.layout} layout")
        if self.input.level and (self.input.layout, self.protocol) != ("metric", "nyuv2"):
            raise ValueError("input.level needs the nyuv2 protocol and input.layout metric")
        if (self.input.ground or self.training.window) and self.input.layout != "metric":
            raise ValueError("input.ground and training.window need input.layout metric")
        if len(set(self.input.features)) < len(self.input.features):
            raise ValueError("input.features names a feature twice")
        if sum(width**2 for width in self.model.widths) * self.model.blocks > _MAX_SIZE:
            raise ValueError(f"model.widths squared and summed, times model.blocks, is past the limit of {_MAX_SIZE:,}")
        return self

    def suits(self, dataset: Dataset) -> bool:
        """Whether the protocol applies to this kind of data."""
        return self.protocol == "custom" or dataset.kind == ("frames" if self.protocol == "nyuv2" else "shapes")

    def card(self, dataset: Dataset) -> Card:
        if not self.suits(dataset):
            raise InputError(
                f"The {self.protocol} protocol does not apply to {dataset.name}, which holds {dataset.kind}."
                + (" Use the preset quick-scans, or --set protocol=custom." if dataset.survey else "")
            )
        for key, unset, kind in _FOR_ONE_KIND:
            if self.settings()[key] != unset and dataset.kind != kind:
                raise InputError(f"{key} applies to {kind}, and {dataset.name} holds {dataset.kind}.")
        shared = {name: getattr(self, name) for name in ("dataset", "protocol", "model", "input", "views")}
        if survey := dataset.survey:
            if "color" in self.input.features and not survey.colors:
                raise InputError(f"input.features has color, and the scans of {dataset.name} have none.")
            shared |= {"up": survey.up, "units": survey.units}
        return Card(**shared, generated=dataset.generated, taxonomy=dataset.taxonomy)

    def settings(self) -> dict[str, Any]:
        """Every setting, under dotted keys."""
        return dotted(self.model_dump(mode="json"))

    def to_toml(self) -> str:
        """With every default spelled out, so that it means the same in later releases."""
        return tomli_w.dumps(self.model_dump())

    def digest(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:6]


def fitted_widths(family: str, widths: Sequence[int]) -> list[int]:
    """Widths per scale, for the two families that have no scales: C3 takes the first, shape context the last twice."""
    return list({"ssc-c3": widths[:1], "shape-context": [*widths[-1:]] * 2}.get(family, widths))


def dotted(table: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in table.items():
        flat |= dotted(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat
