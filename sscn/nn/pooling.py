"""Pooling and unpooling. As in `torch.nn`, the stride defaults to the kernel size."""

from torch import nn

from sscn.kernels import backend_for
from sscn.nn.checks import check_sites
from sscn.sparse.tensor import SparseTensor
from sscn.sparse.window import Window


class _Pool(nn.Module):
    """It has no weights, so it takes any number of dimensions unless `dim` is given."""

    def __init__(
        self, kernel_size: int, stride: int | None = None, padding: int | None = None, *, dim: int | None = None
    ) -> None:
        super().__init__()
        self.window = Window.checked(kernel_size, kernel_size if stride is None else stride, padding)
        self.dim = dim

    def extra_repr(self) -> str:
        return f"{self.window.size}, stride={self.window.stride}"


class MaxPool(_Pool):
    """The maximum over a window's active sites and the zero vector."""

    def forward(self, x: SparseTensor) -> SparseTensor:
        check_sites(self, x, self.dim)
        values, (sites, rules) = x.values, x.sites.through(self.window)
        return x.with_values(backend_for(values, x.backend).max_pool(values, rules), sites)


class AvgPool(_Pool):
    """The sum over a window's active sites, divided by the size of the whole window."""

    def forward(self, x: SparseTensor) -> SparseTensor:
        check_sites(self, x, self.dim)
        values, (sites, rules) = x.values, x.sites.through(self.window)
        return x.with_values(backend_for(values, x.backend).sum_pool(values, rules) / self.window.size**x.dim, sites)


class Unpool(_Pool):
    """`layer(coarse, target)` copies each site to the sites of `target` under it. Overlapping windows add up."""

    def forward(self, x: SparseTensor, target: SparseTensor) -> SparseTensor:
        check_sites(self, x, self.dim)
        values, rules = x.values, target.sites.back_from(x.sites, self.window)
        return x.with_values(backend_for(values, x.backend).sum_pool(values, rules), target.sites)
