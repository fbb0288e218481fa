"""What a checkpoint says about itself. It needs no torch, so listing and checking configs is quick."""

from numbers import Integral
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from sscn.data.taxonomy import Taxonomy
from sscn.errors import InputError

Family = Literal["ssc-fcn", "ssc-unet", "ssc-c3", "sc-fcn", "dense-3d", "multiview-2d", "shape-context", "dense-2d"]
Protocol = Literal["rotated", "aligned", "nyuv2", "custom"]
Layout = Literal["sphere", "metric", "pixels", "flat"]
Feature = Literal["density", "one", "color", "position", "height", "normals"]

PLANES: dict[Feature, int] = {"density": 1, "one": 1, "color": 3, "position": 3, "height": 1, "normals": 6}
ON_A_GRID: tuple[Family, ...] = ("sc-fcn", "dense-3d", "multiview-2d", "dense-2d")
MAX_VIEWS = 100


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Architecture(Settings):
    family: Family = "ssc-unet"
    widths: tuple[Annotated[int, Field(ge=1, le=1024)], ...] = Field((16, 32, 48, 64), min_length=1, max_length=16)
    """Planes per scale. For shape context, per hidden layer."""
    blocks: int = Field(1, ge=1, le=32)
    residual: bool = False
    body: Literal["fcn", "unet"] = "fcn"
    """Which network the dense and multi-view families use."""

    @model_validator(mode="after")
    def _suits_family(self) -> Self:
        if self.family == "ssc-c3" and len(self.widths) > 1:
            raise ValueError("ssc-c3 has one scale, so it takes one width; its depth is `blocks`")
        if self.residual and self.family in ("sc-fcn", "shape-context"):
            raise ValueError(f"{self.family} has no residual form")
        if self.body != "fcn" and self.family not in ("dense-3d", "dense-2d", "multiview-2d"):
            raise ValueError(f"{self.family} has no choice of body")
        return self


class Input(Settings):
    layout: Layout = "sphere"
    scale: int = Field(32, ge=2, le=1024)
    """S, for the sphere layout: the shape's diameter in voxels."""
    voxel_size: float = Field(2.0, gt=0)
    """For the other layouts: in the data's units if metric, else in pixels and centimetres."""
    features: tuple[Feature, ...] = Field(("density",), min_length=1)
    level: bool = False
    """Turn each frame upright, by the floors and walls in its depth map."""
    ground: int = Field(0, ge=0, le=100_000)
    """Take `height` from the lowest point in a square of this many voxels around each, and not from the sample's."""

    @property
    def planes(self) -> int:
        return sum(PLANES[feature] for feature in self.features)


class Card(Settings):
    """All that is needed, beside the weights, to label a sample."""

    dataset: str
    generated: bool
    """Whether it was trained on generated data."""
    protocol: Protocol
    model: Architecture
    input: Input
    views: int = Field(ge=1, le=MAX_VIEWS)
    taxonomy: Taxonomy
    up: str | None = None
    units: str | None = None
    """Those of the files of a user's own data set. A cloud is taken to have them too, unless it says otherwise."""

    def checked_views(self, views: int | None) -> int:
        """None stands for its own."""
        if views is not None and not (isinstance(views, Integral) and 1 <= views <= MAX_VIEWS):
            raise InputError(f"views must be a whole number from 1 to {MAX_VIEWS}, not {views}.")
        return views or self.views

    def check_reads(self, name: str, has_depth: bool, has_colors: bool) -> None:
        if "color" in self.input.features and not has_colors:
            raise InputError(f"This model needs colours, and {name} has none.")
        if self.input.layout in ("pixels", "flat") and not has_depth:
            raise InputError(f"This model labels RGB-D frames, and {name} has no depth map.")
