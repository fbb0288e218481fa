import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import sscn
from sscn import InputError, SparseTensor
from sscn.nn import BatchNorm, Deconv, SparseConv, SubmanifoldConv, Unpool
from tests.engine.clouds import as_dict, cloud, offsets


@given(st.integers(0, 999), st.integers(1, 3), st.sampled_from([3, 5]))
def test_rule_book_lists_exactly_the_neighbours(seed, dim, size):
    sites = cloud(seed, dim, extent=(9000, 40, 7)[dim - 1]).sites
    row_of = {site: row for row, site in enumerate(map(tuple, sites.coords.T.tolist()))}
    for offset, (inputs, outputs) in zip(offsets(size, dim), sites.neighbours(size).pairs(), strict=True):
        wanted = map(tuple, (sites.coords.T + np.array([size // 2, *offset]) - size // 2).tolist())
        expected = [(row_of[site], row) for row, site in enumerate(wanted) if site in row_of]
        assert list(zip(inputs.tolist(), outputs.tolist(), strict=True)) == expected


def test_the_tensor_keeps_its_own_copy_of_the_coordinates():
    coords = torch.tensor([[0, 1]])
    x = SparseTensor(coords, [[1.0]])
    coords += 1
    x.coords.add_(1)
    assert x.coords.tolist() == [[0, 1]]


def test_features_changed_in_place_reach_the_next_layer():
    layer = SubmanifoldConv(3, 3)
    with torch.no_grad():
        y = layer(cloud(0))
        y.features.zero_()
        assert not layer(y).features.any()


def test_voxelize_floors_and_averages():
    points = [[0.01, 0.01], [0.26, -0.01], [0.04, 0.02], [0.01, 0.01]]
    features = torch.tensor([[1.0], [5.0], [2.0], [9.0]], requires_grad=True)
    x, site_of_point = sscn.voxelize(points, features, voxel_size=0.05, batch=[0, 0, 0, 2])
    assert {site: row.item() for site, row in as_dict(x).items()} == {(0, 0, 0): 1.5, (0, 5, -1): 5, (2, 0, 0): 9}
    assert x.features[site_of_point].flatten().tolist() == [1.5, 5, 1.5, 9]
    assert torch.autograd.grad(x.features.sum(), features)[0].flatten().tolist() == [0.5, 1, 0.5, 1]


def test_voxelize_keeps_survey_precision_and_takes_no_points():
    x, _ = sscn.voxelize(np.array([[5_400_000.01, 0, 0], [5_400_000.06, 0, 0]]), voxel_size=0.05)
    assert x.coords[:, 1].tolist() == [108_000_000, 108_000_001]
    x, site_of_point = sscn.voxelize(np.zeros((0, 3)), np.zeros((0, 2)))
    assert x.features.shape == (0, 2) and len(site_of_point) == 0


def scattered_in_4d():
    coords = np.random.default_rng(0).integers(0, 2**30, (60_000, 5))
    return SparseTensor(coords, np.ones((len(coords), 1)))


MISTAKES = {
    r"duplicate sites: rows 0 and 2 are both \[0, 4\]": lambda: SparseTensor([[0, 4], [0, 1], [0, 4]], np.ones((3, 1))),
    "coords must be finite": lambda: SparseTensor([[0, np.nan]], [[1]]),
    "points must be finite": lambda: sscn.voxelize([[0, np.inf]], [[1]]),
    "whole numbers": lambda: SparseTensor([[0, 0.5]], [[1]]),
    r"limit is 2\^40": lambda: SparseTensor([[0, 2**50]], [[1]]),
    r"limit for that product is 2\^62": scattered_in_4d,
    "dim 1 to 4": lambda: SparseTensor(np.zeros((1, 6), int), [[1]]),
    "one row per site": lambda: SparseTensor([[0, 1]], [[1], [2]]),
    "one row per point": lambda: sscn.voxelize([[0, 1]], [1]),
    "voxel_size must be a positive": lambda: sscn.voxelize([[0, 1]], voxel_size=0),
    "Unknown backend": lambda: SparseTensor([[0, 1]], [[1]], backend="cuda"),
    "takes 4 planes, but its input has 3": lambda: SubmanifoldConv(4, 4)(cloud(0)),
    "takes 2 planes, but its input has 3": lambda: BatchNorm(2)(cloud(0)),
    "Pass dim=2": lambda: SubmanifoldConv(3, 4)(cloud(0, dim=2)),
    "its input is torch.float64": lambda: SubmanifoldConv(3, 4)(cloud(0, dtype=torch.float64)),
    "odd kernel size": lambda: SubmanifoldConv(3, 4, 2),
    "stride must be at least 1": lambda: SparseConv(3, 4, 2, stride=0),
    "matching SparseConv": lambda: Deconv(3, 3, 2, 2)(cloud(0), cloud(1)),
    "matching SparseConv or pooling": lambda: Unpool(2)(cloud(0), cloud(1)),
    "3 and 1 planes": lambda: cloud(0) + cloud(0, planes=1),
    "array of numbers": lambda: sscn.voxelize([["a"]], [[1]]),
    "each one integer": lambda: SubmanifoldConv(3, 4, (3, 3, 3)),
    "the limit is 262,144": lambda: sscn.nn.MaxPool(5000)(cloud(0)),
    "takes a SparseTensor": lambda: sscn.nn.MaxPool(2)(torch.ones(2, 3)),
    "different active sites": lambda: cloud(0) + cloud(1),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_mistakes_are_named(message):
    with pytest.raises(InputError, match=message):
        MISTAKES[message]()
