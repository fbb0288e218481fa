"""Checks that stand between a layer's input and kernels that trust it."""

from torch import Tensor, nn

from sscn.errors import InputError
from sscn.sparse.tensor import SparseTensor


def checked_values(layer: nn.Module, x: SparseTensor, planes: int, weight: Tensor, dim: int | None = None) -> Tensor:
    check_sites(layer, x, dim)
    values = x.values
    if values.shape[1] != planes:
        raise InputError(f"{layer} takes {planes} planes, but its input has {values.shape[1]}.")
    if values.dtype != weight.dtype or values.device != weight.device:
        raise InputError(
            f"{layer} is {weight.dtype} on {weight.device}, but its input is {values.dtype} on {values.device}. "
            "Convert one of them with .to()."
        )
    return values


def check_sites(layer: nn.Module, x: SparseTensor, dim: int | None) -> None:
    if not isinstance(x, SparseTensor):
        raise InputError(f"{layer} takes a SparseTensor, not {type(x).__name__}.")
    if dim is not None and x.dim != dim:
        raise InputError(f"{layer} works in {dim} dimensions, but its input has {x.dim}. Pass dim={x.dim}.")
