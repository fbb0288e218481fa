"""Submanifold sparse convolutional networks. Names load on first use, so that `sscn --help` needs no torch."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sscn import models, nn
    from sscn.analysis.cost import count_cost
    from sscn.errors import InputError
    from sscn.inference.segmenter import load
    from sscn.sparse.tensor import SparseTensor
    from sscn.sparse.voxels import voxelize

__all__ = ["InputError", "SparseTensor", "count_cost", "load", "models", "nn", "voxelize"]

_MODULE_OF = {
    "InputError": "sscn.errors",
    "SparseTensor": "sscn.sparse.tensor",
    "count_cost": "sscn.analysis.cost",
    "load": "sscn.inference.segmenter",
    "voxelize": "sscn.sparse.voxels",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'sscn' has no attribute {name!r}")
    value = getattr(import_module(_MODULE_OF[name]), name) if name in _MODULE_OF else import_module(f"sscn.{name}")
    globals()[name] = value
    return value
