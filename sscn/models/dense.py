"""The kit of dense layers, for the baselines: torch's own convolutions on a full grid."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from sscn.errors import InputError
from sscn.kernels import backend_for
from sscn.models.layers import Layers
from sscn.nn import BatchNormReLU
from sscn.sparse.sites import Sites
from sscn.sparse.tensor import SparseTensor

MAX_CELLS = 2**28


@dataclass(frozen=True)
class DenseLayers(Layers):
    """For 2 or 3 dimensions. The grid starts at 0 and has `grid` cells a side, or else just holds the input.

    Grids are `(batch, *extent, planes)`: with the planes last, convolutions are fastest and cells are rows.
    """

    grid: int | None = None

    def convolution(self, in_planes: int, out_planes: int, scale: int) -> nn.Module:
        return DenseConv(in_planes, out_planes, self.kernel_size, 1, self.dim)

    def shortcut(self, in_planes: int, out_planes: int) -> nn.Module:
        return DenseConv(in_planes, out_planes, 1, 1, self.dim)

    def down(self, in_planes: int, out_planes: int) -> nn.Module:
        return DenseConv(in_planes, out_planes, 2, 2, self.dim)

    def up(self, in_planes: int, out_planes: int) -> nn.Module:
        return DenseDeconv(in_planes, out_planes, self.dim)

    def activation(self, planes: int) -> nn.Module:
        return DenseBatchNormReLU(planes)

    def concatenate(self, first: Tensor, second: Tensor) -> Tensor:
        return torch.cat([first, second], dim=-1)

    def enter(self, x: SparseTensor) -> Tensor:
        coords = x.sites.coords
        needed = (coords.max(axis=1, initial=0) + 1).tolist()
        shape = needed if self.grid is None else [needed[0], *[self.grid] * self.dim]
        if x.dim != self.dim or coords.min(initial=0) < 0 or np.greater(needed, shape).any():
            raise InputError(
                f"A dense network needs its sites on its {self.dim}D grid, from 0 to {self.grid or 'any'}."
            )
        if np.prod(shape, dtype=float) > MAX_CELLS:
            raise InputError(f"A dense grid of {' x '.join(map(str, shape))} is past the limit of {MAX_CELLS:,} cells.")
        values = x.values
        cells = values.new_zeros(int(np.prod(shape)), values.shape[1])
        return cells.index_copy_(0, _cell_of_site(x.sites, shape, values.device), values).view(*shape, -1)

    def read(self, hidden: Tensor, sites: Sites, backend: Any) -> SparseTensor:
        cells = _cell_of_site(sites, [int(extent) for extent in hidden.shape[:-1]], hidden.device)
        return SparseTensor.on(sites, hidden.flatten(0, -2).index_select(0, cells), backend)


class DenseConv(nn.Module):
    def __init__(self, in_planes: int, out_planes: int, size: int, stride: int, dim: int) -> None:
        super().__init__()
        kind = {2: nn.Conv2d, 3: nn.Conv3d}[dim]
        self.conv = kind(in_planes, out_planes, size, stride, (size - 1) // 2, bias=False)
        nn.init.kaiming_normal_(self.conv.weight)

    def forward(self, x: Tensor, residual: Tensor | None = None) -> Tensor:
        # An odd extent is padded, so that no cell is lost, as no site is.
        padding = [side for extent in x.shape[-2:0:-1] for side in (0, int(extent) % self.conv.stride[0])]
        x = functional.pad(x, [0, 0, *padding]) if any(padding) else x
        y = self.conv(x.movedim(-1, 1)).movedim(1, -1)
        return y if residual is None else y + residual


class DenseDeconv(nn.Module):
    def __init__(self, in_planes: int, out_planes: int, dim: int) -> None:
        super().__init__()
        self.conv = {2: nn.ConvTranspose2d, 3: nn.ConvTranspose3d}[dim](in_planes, out_planes, 2, 2, bias=False)
        nn.init.kaiming_normal_(self.conv.weight, mode="fan_out")

    def forward(self, x: Tensor, target: Tensor) -> Tensor:
        return self.conv(x.movedim(-1, 1)).movedim(1, -1)[tuple(slice(extent) for extent in target.shape[:-1])]


class DenseBatchNormReLU(BatchNormReLU):
    """The baselines get the fused kernel too."""

    def forward(self, x: Any) -> Any:
        cells = x.flatten(0, -2)
        backend = backend_for(cells, "torch" if torch.jit.is_tracing() else None)
        return backend.normalize(cells, self.normalization(len(cells))).view(x.shape)


def _cell_of_site(sites: Sites, shape: list[int], device: torch.device) -> Tensor:
    return torch.from_numpy(np.ravel_multi_index(tuple(sites.coords), shape)).to(device)
