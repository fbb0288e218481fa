"""Features on a set of active sites."""

from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from sscn.errors import InputError
from sscn.jit.buffers import empty
from sscn.sparse.sites import Sites

BACKENDS = ("numba", "torch", "spconv")


class SparseTensor:
    """`coords` is `(N, 1 + dim)` integers, batch first, in any order; `features` is `(N, planes)`.

    `backend` is one of `BACKENDS`, and passes to every tensor computed from this one. By default float32 on a CPU
    runs on "numba" and all else on "torch".

    Layers work on `values`, the features in the sorted order of the sites. `features` is in the caller's order.
    """

    __slots__ = ("_stored", "backend", "sites")

    def __init__(self, coords: Tensor | ArrayLike, features: Tensor | ArrayLike, *, backend: str | None = None) -> None:
        self.sites = Sites.from_rows(as_array(coords))
        self.backend: Any = checked_backend(backend)
        # The rows, and whether they are in sorted order: one attribute, so that threads see both change together.
        self._stored = as_features(features, len(self.sites), "site"), False

    @classmethod
    def on(cls, sites: Sites, values: Tensor, backend: Any = None) -> "SparseTensor":
        """From features in sorted order, unchecked."""
        tensor = cls.__new__(cls)
        tensor.sites, tensor.backend, tensor._stored = sites, backend, (values, True)
        return tensor

    @property
    def coords(self) -> Tensor:
        return torch.from_numpy(self.sites.rows()).to(self._stored[0].device)

    @property
    def features(self) -> Tensor:
        order, (rows, are_sorted) = self.sites.order, self._stored
        if order is not None and are_sorted:
            # Kept in place of the values, so that changes made to it in place count; hence it needs its history.
            with torch.enable_grad():
                rows = _Permute.apply(rows, order.sorted_of_given, order.given_of_sorted)
            self._stored = rows, False
        return rows

    @property
    def values(self) -> Tensor:
        order, (rows, are_sorted) = self.sites.order, self._stored
        if order is None or are_sorted:
            return rows
        return _Permute.apply(rows, order.given_of_sorted, order.sorted_of_given)

    @property
    def dim(self) -> int:
        return self.sites.dim

    @property
    def planes(self) -> int:
        return self._stored[0].shape[1]

    def with_values(self, values: Tensor, sites: Sites | None = None) -> "SparseTensor":
        return SparseTensor.on(self.sites if sites is None else sites, values, self.backend)

    def with_features(self, features: Tensor | ArrayLike) -> "SparseTensor":
        """Other features on the same sites, in the order of `coords`. The rule books are shared."""
        tensor = self.with_values(as_features(features, len(self), "site"))
        tensor._stored = tensor._stored[0], False
        return tensor

    def to(self, *args: Any, **kwargs: Any) -> "SparseTensor":
        """Move or convert the features, as `torch.Tensor.to` does."""
        return self.with_values(self.values.to(*args, **kwargs))

    def __add__(self, other: "SparseTensor") -> "SparseTensor":
        self.sites.check_same(other.sites)
        if self.planes != other.planes:
            raise InputError(f"Tensors of {self.planes} and {other.planes} planes cannot be added.")
        return self.with_values(self.values + other.values)

    def __len__(self) -> int:
        return len(self.sites)

    def __repr__(self) -> str:
        return f"SparseTensor(sites={len(self)}, planes={self.planes}, dim={self.dim})"


def as_array(values: Tensor | ArrayLike) -> np.ndarray:
    try:
        array = values.numpy(force=True) if isinstance(values, Tensor) else np.asarray(values)
    except (TypeError, ValueError) as error:
        raise InputError(f"Expected an array of numbers: {error}") from error
    if array.dtype.kind not in "biuf":
        raise InputError(f"Expected an array of numbers, not of {array.dtype}.")
    return array


def as_features(features: Tensor | ArrayLike, count: int, row_name: str) -> Tensor:
    """Floating-point tensors stay as they are; anything else gets the dtype that new layers have."""
    if not isinstance(features, Tensor):
        features = torch.from_numpy(np.array(as_array(features), torch.empty(0).numpy().dtype, order="C"))
    if features.ndim != 2 or len(features) != count:
        raise InputError(
            f"features must have one row per {row_name}, shape ({count}, planes), not {tuple(features.shape)}."
        )
    return features if features.is_floating_point() else features.to(torch.get_default_dtype())


def checked_backend(backend: str | None) -> str | None:
    if backend is not None and backend not in BACKENDS:
        raise InputError(f"Unknown backend {backend!r}. Choose from {', '.join(BACKENDS)}.")
    return backend


class _Permute(torch.autograd.Function):
    """Its gradient is a second gather, where `index_select` would zero and scatter."""

    @staticmethod
    def forward(ctx: Any, rows: Tensor, order: np.ndarray, inverse: np.ndarray) -> Tensor:
        ctx.orders = inverse, order
        fast = rows.is_cpu and rows.dtype == torch.float32 and not torch.jit.is_tracing()
        result = torch.from_numpy(empty(*rows.shape)) if fast else None
        return torch.index_select(rows, 0, torch.from_numpy(order).to(rows.device), out=result)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        return _Permute.apply(gradients[0], *ctx.orders), None, None
