"""Random sparse inputs, and their dense twins."""

import importlib.util
import itertools

import pytest
import torch
from torch.nn import functional

import sscn
from tests.conftest import unavailable

BACKENDS = ["numba", "torch", "spconv"]


def need(backend):
    if backend == "spconv" and importlib.util.find_spec("spconv") is None:
        unavailable("spconv has no wheel for this platform")


every_backend = pytest.mark.parametrize("backend", BACKENDS)


def cloud(seed, dim=3, planes=3, extent=6, density=0.3, batches=2, backend=None, dtype=torch.float32):
    """Shuffled sites in [0, extent)."""
    need(backend)
    torch.manual_seed(seed)
    active = torch.rand(batches, *[extent] * dim) < density
    active.view(-1)[seed % active.numel()] = True
    coords = active.nonzero()
    coords = coords[torch.randperm(len(coords))]
    return sscn.SparseTensor(coords, torch.randn(len(coords), planes, dtype=dtype), backend=backend)


def to_dense(x, extent, batches=2, shift=0):
    grid = x.features.new_zeros(batches, *[extent] * x.dim, x.planes)
    return grid.index_put(_cells(x, shift), x.features).movedim(-1, 1)


def at_sites(grid, x, shift=0):
    return grid.movedim(1, -1)[_cells(x, shift)]


def _cells(x, shift):
    return (x.coords[:, 0], *(x.coords[:, 1:] + shift).T)


def dense_weight(layer):
    """(out, in, *kernel), as torch.nn has it."""
    return layer.weight.permute(2, 1, 0).reshape(layer.out_planes, layer.in_planes, *[layer.window.size] * layer.dim)


def dense_conv(grid, weight, stride=1, padding=0):
    dim = grid.ndim - 2
    if dim < 4:
        return getattr(functional, f"conv{dim}d")(grid, weight, stride=stride, padding=padding)
    grid, size = functional.pad(grid, [padding] * 8), weight.shape[-1]
    planes = [
        sum(functional.conv3d(grid[:, :, at + k], weight[:, :, k], stride=stride) for k in range(size))
        for at in range(0, grid.shape[2] - size + 1, stride)
    ]
    return torch.stack(planes, dim=2)


def as_dict(x):
    return {tuple(site): row for site, row in zip(x.coords.tolist(), x.features, strict=True)}


def offsets(size, dim):
    return itertools.product(range(size), repeat=dim)


def assert_close(actual, expected, tolerance=2e-5):
    scale = max(1.0, float(expected.detach().abs().max())) if expected.numel() else 1.0
    torch.testing.assert_close(actual, expected, rtol=0, atol=tolerance * scale)
