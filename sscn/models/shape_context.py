"""The shape-context baseline: fixed features of each site's surroundings, and a small MLP."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

from sscn.nn import AvgPool, BatchNorm, BatchNormReLU, Classifier, SubmanifoldConv, Unpool, concatenate
from sscn.sparse.tensor import SparseTensor


class ShapeContext(nn.Module):
    """`widths` are the hidden layers. Each input plane gives 27 features at each of `scales` scales."""

    def __init__(self, in_planes: int, num_classes: int, widths: Sequence[int], scales: int = 5) -> None:
        super().__init__()
        self.scales = scales
        self.neighbourhood = SubmanifoldConv(in_planes, 27 * in_planes).requires_grad_(False)
        self.neighbourhood.weight.copy_(torch.eye(27 * in_planes).view(27, in_planes, -1))
        self.neighbourhood.counted = False
        self.pool, self.unpool = AvgPool(2), Unpool(2)
        planes = [27 * in_planes * scales, *widths]
        hidden = [layer for pair in pairwise(planes) for layer in (SubmanifoldConv(*pair, 1), BatchNormReLU(pair[1]))]
        # Averages over mostly empty windows shrink with each scale; the first norm evens them out.
        self.mlp = nn.Sequential(BatchNorm(planes[0]), *hidden, Classifier(planes[-1], num_classes))

    def forward(self, x: SparseTensor) -> Tensor:
        return self.mlp(self._context(x, self.scales)).features

    def _context(self, x: SparseTensor, scales: int) -> SparseTensor:
        near = self.neighbourhood(x)
        return near if scales == 1 else concatenate(near, self.unpool(self._context(self.pool(x), scales - 1), x))
