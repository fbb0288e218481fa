"""Arithmetic over a rule book, in three backends that compute the same thing."""

from functools import cache

import torch
from torch import Tensor

from sscn.errors import InputError
from sscn.kernels.plain import PlainBackend


def backend_for(values: Tensor, choice: str | PlainBackend | None = None) -> PlainBackend:
    """The backend that a `SparseTensor` asks for, or else the fastest one for these values."""
    if isinstance(choice, PlainBackend):
        return choice
    suits_numba = values.is_cpu and values.dtype == torch.float32
    if choice == "numba" and not suits_numba:
        raise InputError(f"The numba backend needs float32 on the CPU, not {values.dtype} on {values.device}.")
    return _load(choice or ("numba" if suits_numba else "torch"))


@cache
def _load(name: str) -> PlainBackend:
    if name == "numba":
        from sscn.kernels.cpu.backend import NumbaBackend

        return NumbaBackend()
    if name == "spconv":
        try:
            from sscn.kernels.spconv import SpconvBackend
        except ImportError as error:
            raise InputError(f"The spconv backend needs the spconv package, which did not load: {error}") from error
        return SpconvBackend()
    return PlainBackend()
