"""Batch norm and ReLU, over the active sites only."""

import torch
from torch import Tensor, nn

from sscn.kernels import backend_for
from sscn.kernels.plain import Normalization
from sscn.nn.checks import checked_values
from sscn.sparse.tensor import SparseTensor

EPS = 1e-4


class BatchNorm(nn.Module):
    """Fewer than two sites have no variance, so they get the running statistics even in training."""

    relu = False
    running_mean: Tensor
    running_var: Tensor

    def __init__(self, planes: int, *, eps: float = EPS, momentum: float = 0.1) -> None:
        super().__init__()
        self.planes, self.eps, self.momentum = planes, eps, momentum
        self.weight = nn.Parameter(torch.ones(planes))
        self.bias = nn.Parameter(torch.zeros(planes))
        self.register_buffer("running_mean", torch.zeros(planes))
        self.register_buffer("running_var", torch.ones(planes))

    def forward(self, x: SparseTensor) -> SparseTensor:
        norm = self.normalization(len(x))
        values = checked_values(self, x, self.planes, norm.weight)
        return x.with_values(backend_for(values, x.backend).normalize(values, norm))

    def normalization(self, rows: int) -> Normalization:
        state = self.weight, self.bias, self.running_mean, self.running_var
        return Normalization(*state, self.training and rows > 1, self.momentum, self.eps, self.relu)

    def extra_repr(self) -> str:
        return str(self.planes)


class BatchNormReLU(BatchNorm):
    """Faster than the two layers in a row."""

    relu = True


class ReLU(nn.Module):
    def forward(self, x: SparseTensor) -> SparseTensor:
        return x.with_values(x.values.relu())
