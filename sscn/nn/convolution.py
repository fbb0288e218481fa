"""SSC, SC and DC. They differ only in the rule book that they ask the sites for."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from sscn.errors import InputError
from sscn.kernels import backend_for
from sscn.nn.checks import checked_values
from sscn.sparse.rules import RuleBook
from sscn.sparse.sites import Sites
from sscn.sparse.tensor import SparseTensor
from sscn.sparse.window import Window


class Convolution(nn.Module):
    """A cross-correlation. `weight` is `(kernel_size ** dim, in_planes, out_planes)`, with the offsets row-major."""

    counted = True  # by `count_cost`

    def __init__(self, in_planes: int, out_planes: int, window: Window, dim: int, bias: bool) -> None:
        super().__init__()
        if min(in_planes, out_planes) < 1 or not 1 <= dim <= 4:
            raise InputError(f"Planes must be at least 1 and dim 1 to 4, not {in_planes}, {out_planes} and {dim}.")
        self.in_planes, self.out_planes, self.window, self.dim = in_planes, out_planes, window, dim
        offsets = window.offset_count(dim)
        self.weight = nn.Parameter(torch.randn(offsets, in_planes, out_planes) * math.sqrt(2 / (offsets * in_planes)))
        self.bias = nn.Parameter(torch.zeros(out_planes)) if bias else None

    def connect(self, *inputs: Sites) -> tuple[Sites, RuleBook]:
        """The output sites and the rule book, for the sites of `forward`'s positional arguments."""
        raise NotImplementedError

    def forward(self, x: SparseTensor, *others: SparseTensor, residual: SparseTensor | None = None) -> SparseTensor:
        """`residual` is added to the result, at no extra pass over memory."""
        weight = self.weight
        start: torch.Tensor | None = self.bias
        values = checked_values(self, x, self.in_planes, weight, self.dim)
        if weight.shape != (self.window.size**self.dim, self.in_planes, self.out_planes):
            raise InputError(f"{self} was given a weight of another shape, {tuple(weight.shape)}.")
        sites, rules = self.connect(x.sites, *(other.sites for other in others))
        if residual is not None:
            sites.check_same(residual.sites)
            added = checked_values(self, residual, self.out_planes, weight)
            start = added if start is None else added + start
        return x.with_values(backend_for(values, x.backend).convolve(values, weight, rules, start), sites)

    def extra_repr(self) -> str:
        stride = f", stride={self.window.stride}" if self.window.stride > 1 else ""
        return f"{self.in_planes}, {self.out_planes}, {self.window.size}{stride}"


class SubmanifoldConv(Convolution):
    """SSC: the active sites stay as they are, in the same row order."""

    def __init__(
        self, in_planes: int, out_planes: int, kernel_size: int = 3, *, dim: int = 3, bias: bool = False
    ) -> None:
        window = Window.checked(kernel_size, 1, None)
        if kernel_size % 2 == 0:
            raise InputError(f"A submanifold convolution needs an odd kernel size, not {kernel_size}.")
        super().__init__(in_planes, out_planes, window, dim, bias)

    def connect(self, *inputs: Sites) -> tuple[Sites, RuleBook]:
        (sites,) = inputs
        return sites, sites.neighbours(self.window.size)


class SparseConv(Convolution):
    """SC: an output site is active if any site in its window is. `padding=None` means `(kernel_size - 1) // 2`.

    The grid is unbounded. `bounds`, the extent of an input grid that starts at 0, keeps only the output sites that
    a dense convolution of that grid has.
    """

    def __init__(
        self,
        in_planes: int,
        out_planes: int,
        kernel_size: int = 3,
        stride: int = 1,
        padding: int | None = None,
        *,
        dim: int = 3,
        bias: bool = False,
        bounds: int | Sequence[int] | None = None,
    ) -> None:
        if bounds is not None and np.shape(bounds) not in ((), (dim,)):
            raise InputError(f"bounds is one extent, or one for each of the {dim} axes, not {bounds}.")
        extents = None if bounds is None else np.broadcast_to(bounds, dim).tolist()
        super().__init__(in_planes, out_planes, Window.checked(kernel_size, stride, padding, extents), dim, bias)

    def connect(self, *inputs: Sites) -> tuple[Sites, RuleBook]:
        (sites,) = inputs
        return sites.through(self.window)


class Deconv(Convolution):
    """DC: `layer(coarse, target)` runs an SC's connections backwards, onto the sites of its input `target`."""

    def __init__(
        self,
        in_planes: int,
        out_planes: int,
        kernel_size: int = 3,
        stride: int = 1,
        padding: int | None = None,
        *,
        dim: int = 3,
        bias: bool = False,
    ) -> None:
        super().__init__(in_planes, out_planes, Window.checked(kernel_size, stride, padding), dim, bias)

    def connect(self, *inputs: Sites) -> tuple[Sites, RuleBook]:
        if len(inputs) != 2:
            raise InputError(f"{self} takes two tensors: its input, and the one whose sites it restores.")
        coarse, target = inputs
        return target, target.back_from(coarse, self.window)


class Classifier(SubmanifoldConv):
    """The linear map from a site's features to its logits. Costs leave it out, as the paper's do."""

    counted = False

    def __init__(self, in_planes: int, num_classes: int, *, dim: int = 3, bias: bool = True) -> None:
        super().__init__(in_planes, num_classes, 1, dim=dim, bias=bias)
        nn.init.uniform_(self.weight, -(in_planes**-0.5), in_planes**-0.5)
