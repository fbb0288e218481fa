"""From points to sites."""

import math

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from sscn.errors import InputError
from sscn.sparse.keys import group, group_of_member
from sscn.sparse.sites import Sites, check_range
from sscn.sparse.tensor import SparseTensor, as_array, as_features, checked_backend


def voxelize(
    points: Tensor | ArrayLike,
    features: Tensor | ArrayLike | None = None,
    voxel_size: float = 1.0,
    *,
    batch: Tensor | ArrayLike | None = None,
    backend: str | None = None,
) -> tuple[SparseTensor, Tensor]:
    """Average `features` `(P, planes)` over the `points` `(P, dim)` of each voxel, `floor(point / voxel_size)`.

    Without features, each site gets a 1. `batch` `(P,)` numbers the sample of each point.
    Returns the tensor and each point's row in it.
    """
    points = as_array(points)
    if points.ndim != 2 or not 1 <= points.shape[1] <= 4:
        raise InputError(f"points must have shape (P, dim) with dim 1 to 4, not {points.shape}.")
    if not 0 < voxel_size < math.inf:
        raise InputError(f"voxel_size must be a positive number, not {voxel_size}.")
    # float64, so that survey coordinates keep their precision.
    scaled = np.divide(points.T, voxel_size, dtype=np.float64, order="C")
    check_range(scaled, "points")
    coords = np.zeros((1 + len(scaled), len(points)), np.int64)
    np.floor(scaled, out=coords[1:], casting="unsafe")
    if batch is not None:
        batch = as_array(batch)
        if batch.shape != (len(points),) or batch.dtype.kind not in "iu":
            raise InputError(f"batch must hold one integer per point, not {batch.dtype} of shape {batch.shape}.")
        coords[0] = batch
    features = torch.ones(len(points), 1) if features is None else as_features(features, len(points), "point")
    return merge_points(coords, features, checked_backend(backend))


def merge_points(coords: np.ndarray, features: Tensor, backend: str | None = None) -> tuple[SparseTensor, Tensor]:
    """`voxelize` for points that are on the grid already, `(1 + dim, P)` int64, unchecked."""
    order, starts = group(coords)
    members, bags = (torch.from_numpy(indices).to(features.device) for indices in (order, starts))
    means = torch.nn.functional.embedding_bag(members, features, bags, mode="mean")
    sites = Sites(coords.take(order[starts], axis=1))
    return SparseTensor.on(sites, means, backend), torch.from_numpy(group_of_member(order, starts)).to(features.device)
