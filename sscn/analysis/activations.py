"""Look inside a network while it runs: every convolution's active sites, and the values of one."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from torch import Tensor, nn

from sscn.models.dense import DenseConv, DenseDeconv
from sscn.nn import AvgPool, Convolution, Deconv, SparseConv, SubmanifoldConv, Unpool
from sscn.sparse.tensor import SparseTensor

_KINDS = {SubmanifoldConv: "SSC", SparseConv: "SC", Deconv: "DC", DenseConv: "dense", DenseDeconv: "dense DC"}


class Layer(NamedTuple):
    kind: str
    sites: int
    planes: int
    spacing: int
    """Between its sites, in input voxels."""


@dataclass
class Probe:
    """Of the network's last call. Places are `(sites, 3)`, in input voxels; a 2D layer lies on the grid's near side."""

    index: int
    plane: int | None
    """None stands for the root mean square of all planes, as does a plane that the layer lacks."""
    layers: list[Layer] = field(default_factory=list)
    inputs: np.ndarray = field(default_factory=lambda: np.empty((0, 3)))
    places: np.ndarray = field(default_factory=lambda: np.empty((0, 3)))
    values: np.ndarray = field(default_factory=lambda: np.empty(0))
    axes: np.ndarray = field(default_factory=lambda: np.eye(3))
    """Its rows are the edges of an input voxel."""
    _spacing: int = 1

    def start(self, network: nn.Module, inputs: tuple[SparseTensor]) -> None:
        self.layers, self._spacing, self.inputs = [], 1, _places(inputs[0], 1)

    def turn(self, matrix: np.ndarray) -> None:
        """Undoes this rotation of the input."""
        turned = (np.einsum("pi,ij->pj", rows, matrix) for rows in (self.inputs, self.places, self.axes))
        self.inputs, self.places, self.axes = turned

    def record(self, kind: str | None, module: Any, inputs: Any, output: SparseTensor | Tensor) -> None:
        stride = module.conv.stride[0] if isinstance(output, Tensor) else module.window.stride
        upwards = isinstance(module, Deconv | DenseDeconv | Unpool)
        self._spacing = self._spacing // stride if upwards else self._spacing * stride
        if kind is None:
            return
        rows = output.flatten(0, -2) if isinstance(output, Tensor) else output.values
        if len(self.layers) == self.index:
            has_plane = self.plane is not None and self.plane < rows.shape[1]
            values = rows[:, self.plane].clone() if has_plane else rows.square().mean(1).sqrt()
            self.places, self.values = _places(output, self._spacing), values.numpy(force=True)
        self.layers.append(Layer(kind, len(rows), rows.shape[1], self._spacing))


@contextmanager
def probed(network: nn.Module, index: int, plane: int | None) -> Iterator[Probe]:
    """Watch layer `index`, counted from 0 as they run. No other thread may use the network meanwhile."""
    probe = Probe(index, plane)
    with ExitStack() as hooks:
        hooks.enter_context(network.register_forward_pre_hook(probe.start))
        for module in network.modules():
            if isinstance(module, Convolution | DenseConv | DenseDeconv | AvgPool | Unpool):
                kind = _KINDS.get(type(module))  # none for poolings and classifiers
                hooks.enter_context(module.register_forward_hook(partial(probe.record, kind)))
        yield probe


def _places(output: SparseTensor | Tensor, spacing: int) -> np.ndarray:
    if isinstance(output, Tensor):
        coords = np.indices(output.shape[1:-1], np.int32).reshape(output.ndim - 2, -1)
    else:
        coords = output.sites.coords[1:]
    places = np.zeros((coords.shape[1], 3), np.float32)
    places[:, : len(coords)] = (coords.T + 0.5) * spacing
    return places
