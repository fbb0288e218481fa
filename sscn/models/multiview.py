"""The 2D multi-view baseline: a dense 2D network that sees the grid along its last axis."""

import numpy as np
import torch
from torch import Tensor, nn

from sscn.sparse.keys import group
from sscn.sparse.sites import Sites
from sscn.sparse.tensor import SparseTensor


class MultiView(nn.Module):
    """`image_net` is a 2D network with one more input plane than the sites have, for the depth.

    A pixel shows the first site of its column. Every site of the column gets the pixel's logits, weighted by
    `exp(-distance behind the first / decay)`, so that a sum over views is the paper's occlusion-weighted vote.
    `decay` is a share of the grid.
    """

    def __init__(self, image_net: nn.Module, grid: int, decay: float = 1 / 32) -> None:
        super().__init__()
        self.image_net, self.grid, self.decay = image_net, grid, decay

    def forward(self, x: SparseTensor) -> Tensor:
        values, columns, depth = x.values, x.sites.coords[:-1], x.sites.coords[-1] / self.grid
        visible = group(columns).starts  # the sites are sorted, so a column's nearest comes first
        pixel_of_site = np.repeat(np.arange(len(visible)), np.diff(visible, append=len(x)))

        def plane(array: np.ndarray) -> Tensor:
            return torch.from_numpy(array).to(values)[:, None]

        def rows(matrix: Tensor, indices: np.ndarray) -> Tensor:
            return matrix.index_select(0, torch.from_numpy(indices).to(matrix.device))

        pixels = torch.cat([rows(values, visible), plane(2 * depth[visible])], dim=1)
        logits = self.image_net(x.with_values(pixels, Sites(columns.take(visible, axis=1))))
        weights = np.exp((depth[visible][pixel_of_site] - depth) / self.decay)
        return x.with_values(rows(logits, pixel_of_site) * plane(weights)).features
