"""The kit of layers from which an architecture is built. Another kit makes it an SC or a dense network."""

from dataclasses import dataclass
from typing import Any

from torch import nn

from sscn.kernels import backend_for
from sscn.nn import BatchNormReLU, Deconv, SparseConv, SubmanifoldConv, concatenate
from sscn.sparse.matching import window_rules
from sscn.sparse.sites import Sites
from sscn.sparse.tensor import SparseTensor

Hidden = Any  # what a kit's layers pass to each other


@dataclass(frozen=True)
class Layers:
    """Submanifold layers. `scale` is the number of halvings before a layer."""

    dim: int = 3
    kernel_size: int = 3

    def convolution(self, in_planes: int, out_planes: int, scale: int) -> nn.Module:
        """Takes a `residual` keyword."""
        return SubmanifoldConv(in_planes, out_planes, self.kernel_size, dim=self.dim)

    def shortcut(self, in_planes: int, out_planes: int) -> nn.Module:
        return SubmanifoldConv(in_planes, out_planes, 1, dim=self.dim)

    def down(self, in_planes: int, out_planes: int) -> nn.Module:
        return SparseConv(in_planes, out_planes, 2, stride=2, dim=self.dim)

    def up(self, in_planes: int, out_planes: int) -> nn.Module:
        """Takes the input of the matching `down` too."""
        return Deconv(in_planes, out_planes, 2, stride=2, dim=self.dim)

    def activation(self, planes: int) -> nn.Module:
        return BatchNormReLU(planes)

    def concatenate(self, first: Hidden, second: Hidden) -> Hidden:
        return concatenate(first, second)

    def enter(self, x: SparseTensor) -> Hidden:
        return x

    def read(self, hidden: Hidden, sites: Sites, backend: Any) -> SparseTensor:
        """The features at `sites`: the input's, or what its halvings leave of them."""
        return hidden


@dataclass(frozen=True)
class DilatingLayers(Layers):
    """SC in place of SSC, within a dense network's grid of `grid` voxels a side, or unbounded."""

    grid: int | None = None

    def convolution(self, in_planes: int, out_planes: int, scale: int) -> nn.Module:
        bounds = None if self.grid is None else -(-self.grid // 2**scale)
        return SparseConv(in_planes, out_planes, self.kernel_size, dim=self.dim, bounds=bounds)

    def read(self, hidden: SparseTensor, sites: Sites, backend: Any) -> SparseTensor:
        rules = window_rules(hidden.sites.coords, sites.coords, 1)
        return hidden.with_values(backend_for(hidden.values, backend).sum_pool(hidden.values, rules), sites)
