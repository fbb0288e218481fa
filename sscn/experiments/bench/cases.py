"""The networks and inputs of the benchmark."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
import torch
from torch import Tensor

from sscn.data.catalog import available_datasets
from sscn.data.dataset import Dataset, Kind
from sscn.experiments.config_reader import make_config
from sscn.inference.preprocessing import first_view, prepare
from sscn.models import FCN, UNet
from sscn.sparse.voxels import voxelize

Source = Literal["1 shape", "16 shapes", "frame", "room scan", "lidar"]
INPUTS_PER_CASE = 4


class Case(NamedTuple):
    source: Source
    widths: Sequence[int]
    kind: Literal["U-Net", "residual U-Net", "FCN"] = "U-Net"

    @property
    def name(self) -> str:
        widths = self.widths if len(self.widths) < 6 else (*self.widths[:2], "...", self.widths[-1])
        return f"{self.source}, {self.kind} {'-'.join(map(str, widths))}"

    def network(self, planes: int) -> UNet | FCN:
        classes = 50 if "shape" in self.source else 40 if self.source == "frame" else 20
        return (FCN if self.kind == "FCN" else UNet)(planes, classes, self.widths, residual="residual" in self.kind)


CASES = (
    Case("1 shape", (16, 32, 48, 64)),
    Case("16 shapes", (16, 32, 64, 128)),
    Case("16 shapes", (32, 64, 96, 128, 160)),
    Case("frame", (16, 32, 48, 64, 80, 96)),
    Case("16 shapes", (8, 16, 24, 32)),
    Case("16 shapes", (24, 48, 72, 96)),
    Case("16 shapes", (16, 32, 48, 64), "residual U-Net"),
    Case("frame", (16, 32, 48, 64, 80, 96, 112, 128, 144), "FCN"),
    Case("lidar", (16, 32, 48, 64, 80)),
    Case("room scan", (16, 32, 48, 64, 80), "residual U-Net"),
)


class Inputs(NamedTuple):
    origin: str
    tensors: list[tuple[Tensor, Tensor]]  # coordinates and features, in no particular row order


def best_dataset(kind: Kind) -> Dataset:
    """The real one if it was added, or else the generated one."""
    return next(dataset for dataset in available_datasets() if dataset.kind == kind)


def inputs_of(source: Source) -> Inputs:
    if source == "lidar":
        scans = [voxelize(lidar_sweep(seed), voxel_size=0.05)[0] for seed in range(INPUTS_PER_CASE)]
        return Inputs("generated", [shuffled(x.coords, x.features) for x in scans])
    dataset = best_dataset("shapes" if "shape" in source else "frames")
    changes = {"room scan": {"input.layout": "metric", "input.voxel_size": 0.02}, "frame": {}}
    settings = changes.get(source, {"input.scale": 48, "input.features": ["density"]})
    card, split = make_config({"dataset": dataset.name, **settings}).card(dataset), dataset.split("train")
    tensors = []
    for rows in np.random.default_rng(0).integers(len(split), size=(INPUTS_PER_CASE, 16 if "16" in source else 1)):
        x = first_view(card, [prepare(card, split[row]) for row in rows])
        tensors.append((x.coords, x.features))
    return Inputs(dataset.name, [shuffled(*pair) for pair in tensors])


def shuffled(coords: Tensor, features: Tensor) -> tuple[Tensor, Tensor]:
    """Sorted within short runs only, as scanners and voxelizers leave rows. We must sort them; spconv need not."""
    order = torch.arange(len(coords))
    order = (order + 64 * torch.rand(len(order), generator=torch.Generator().manual_seed(0))).argsort()
    return coords[order], features[order]


def lidar_sweep(seed: int) -> np.ndarray:
    """A generated turn of a 64-beam scanner, 1.7 m above a street between walls at varied distances."""
    random = np.random.default_rng(seed)
    azimuth, elevation = np.meshgrid(np.linspace(0, 2 * np.pi, 2000), np.radians(np.linspace(-24.8, 2, 64)))
    to_wall = random.uniform(6, 50, 40).repeat(50) / np.cos(elevation)
    to_ground = 1.7 / np.maximum(-np.sin(elevation), 1e-6)
    distance = np.minimum(to_wall, to_ground) + random.normal(0, 0.02, azimuth.shape)
    directions = np.cos(azimuth) * np.cos(elevation), np.sin(elevation), np.sin(azimuth) * np.cos(elevation)
    return (distance * np.array(directions)).reshape(3, -1).T
