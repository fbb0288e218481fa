import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional

import sscn
from sscn.nn import AvgPool, MaxPool, Unpool
from tests.engine.clouds import assert_close, at_sites, cloud, every_backend, need, to_dense

cases = given(st.integers(0, 999), st.integers(1, 3), st.integers(1, 20), st.integers(1, 3), st.integers(1, 3))


@every_backend
@pytest.mark.parametrize("kind", ["avg", "max"])
@cases
def test_pooling_equals_dense_pooling(backend, kind, seed, dim, planes, size, stride):
    x = cloud(seed, dim, planes, density=0.7, backend=backend)
    y = {"avg": AvgPool, "max": MaxPool}[kind](size, stride, 0)(x)
    grid = to_dense(x, 6 + 6 * stride, shift=3 * stride)
    expected = getattr(functional, f"{kind}_pool{dim}d")(grid, size, stride)
    assert_close(to_dense(y, expected.shape[-1], shift=3), expected.relu() if kind == "max" else expected)


@every_backend
@pytest.mark.parametrize("dim", [1, 2, 3, 4])
def test_unpooling_copies_a_site_to_those_under_it(backend, dim):
    x = cloud(0, dim, backend=backend)
    z = AvgPool(2, stride=2)(x)
    grid = to_dense(z, 3)
    for axis in range(dim):
        grid = grid.repeat_interleave(2, dim=2 + axis)
    assert torch.equal(Unpool(2, stride=2)(z, x).features, at_sites(grid, x))


def test_four_dimensions_by_hand():
    x = sscn.SparseTensor([[0, 0, 0, 0, 0], [0, 1, 0, 1, 1], [0, 0, 0, 0, -1]], [[4.0], [12.0], [-32.0]])
    assert AvgPool(2)(x).features.tolist() == [[-2.0], [1.0]]
    assert MaxPool(2)(x).features.tolist() == [[0.0], [12.0]]


OPERATORS = {
    "max": lambda x: MaxPool(3, 2)(x),
    "avg": lambda x: AvgPool(3, 2)(x),
    "unpool": lambda x: Unpool(3, 2)(AvgPool(3, 2)(x), x),
}


@pytest.mark.parametrize("name", OPERATORS)
def test_gradcheck(name):
    x = cloud(0, 2, dtype=torch.float64)
    assert torch.autograd.gradcheck(lambda f: OPERATORS[name](x.with_features(f)).features, x.features.requires_grad_())


@pytest.mark.parametrize("name", OPERATORS)
def test_tuned_gradients_agree_with_plain_ones_even_at_ties(name):
    gradients = []
    for backend in ("numba", "torch"):
        x = cloud(0, planes=11, extent=14, backend=backend)
        features = x.features.round().requires_grad_()
        y = OPERATORS[name](x.with_features(features)).features
        gradients.append(torch.autograd.grad(y, features, torch.randn_like(y))[0])
    assert_close(*gradients)


@every_backend
def test_max_pooling_passes_nan_on(backend):
    need(backend)
    x = sscn.SparseTensor([[0, 0], [0, 1]], [[float("nan")], [1.0]], backend=backend)
    assert MaxPool(2)(x).features.isnan().all()
