import pytest
import torch
from hypothesis import assume, given
from hypothesis import strategies as st
from torch.nn import functional

import sscn
from sscn.nn import Deconv, SparseConv, SubmanifoldConv
from tests.engine.clouds import assert_close, at_sites, cloud, dense_conv, dense_weight, every_backend, to_dense

seeds, dims, widths = st.integers(0, 999), st.integers(1, 4), st.integers(1, 35)
sizes, strides, paddings = st.integers(1, 4), st.integers(1, 3), st.integers(0, 2)


@every_backend
@given(seeds, dims, widths, widths, st.sampled_from([1, 3, 5]), st.booleans())
def test_ssc_is_dense_convolution_at_the_active_sites(backend, seed, dim, m, n, size, bias):
    x = cloud(seed, dim, m, extent=4, backend=backend)
    layer = SubmanifoldConv(m, n, size, dim=dim, bias=bias)
    with torch.no_grad():
        expected = at_sites(dense_conv(to_dense(x, 4), dense_weight(layer), padding=size // 2), x)
        if bias:
            expected += layer.bias.normal_()
        y = layer(x)
    assert torch.equal(y.coords, x.coords)
    assert_close(y.features, expected)


@every_backend
@given(seeds, dims, widths, widths, sizes, strides, paddings)
def test_bounded_sc_is_dense_convolution(backend, seed, dim, m, n, size, stride, padding):
    x = cloud(seed, dim, m, extent=5, density=0.1, backend=backend)
    layer = SparseConv(m, n, size, stride, padding, dim=dim, bounds=5)
    with torch.no_grad():
        y, expected = layer(x), dense_conv(to_dense(x, 5), dense_weight(layer), stride, padding)
    mask = to_dense(x.with_features(torch.ones(len(x), 1)), 5)
    reached = dense_conv(mask, torch.ones(1, 1, *[size] * dim), stride, padding)[:, 0] > 0
    assert y.coords.tolist() == reached.nonzero().tolist()
    assert_close(to_dense(y, expected.shape[-1]), expected)


def test_bounds_give_the_same_sites_on_a_small_and_a_huge_grid():
    x = cloud(0)
    small, huge = (SparseConv(3, 4, 3, 2, bounds=bounds)(x).coords for bounds in (8, 10**6))
    assert torch.equal(small, huge) and small.min() == 0


@given(seeds, st.integers(1, 3), sizes, strides, paddings)
def test_unbounded_sc_loses_no_site_at_a_border(seed, dim, size, stride, padding):
    x, layer = cloud(seed, dim), SparseConv(3, 4, size, stride, padding, dim=dim)
    expected = dense_conv(to_dense(x, 6 + 8 * stride, shift=4 * stride), dense_weight(layer), stride, padding)
    assert_close(to_dense(layer(x), expected.shape[-1], shift=4), expected)


@every_backend
@given(seeds, st.integers(1, 3), widths, widths, sizes, strides, paddings)
def test_dc_is_transposed_convolution_at_the_targets_sites(backend, seed, dim, m, n, size, stride, padding):
    x = cloud(seed, dim, backend=backend)
    down, up = SparseConv(3, m, size, stride, padding, dim=dim), Deconv(m, n, size, stride, padding, dim=dim)
    with torch.no_grad():
        z = down(x)
        y = up(z, x)
        transposed = getattr(functional, f"conv_transpose{dim}d")
        expected = transposed(to_dense(z, 16, shift=4), dense_weight(up).transpose(0, 1), stride=stride)
    assert torch.equal(y.coords, x.coords)
    assert_close(y.features, at_sites(expected, x, shift=4 * stride + padding))


def test_dc_inverts_a_bounded_sc_and_one_that_was_rebuilt_from_its_coordinates():
    x, up = cloud(0), Deconv(4, 2, 3, 2)
    assert torch.equal(up(SparseConv(3, 4, 3, 2, bounds=6)(x), x).coords, x.coords)
    z = SparseConv(3, 4, 3, 2)(x)
    rebuilt = sscn.SparseTensor(z.coords.flip(0), z.features.flip(0))
    assert torch.equal(up(rebuilt, x).features, up(z, x).features)


def test_a_stride_one_sc_leaves_no_stale_rule_book():
    x, ssc = cloud(1), SubmanifoldConv(3, 3)
    grown = SparseConv(3, 3, 3)(ssc(x))
    assert torch.equal(ssc(grown).features, ssc(sscn.SparseTensor(grown.coords, grown.features)).features)


def run(kind, layer, x):
    return layer(sscn.nn.AvgPool(*layer.window[:3])(x), x) if kind is Deconv else layer(x)


def make(kind, m, n, size, stride, dim):
    if kind is SubmanifoldConv:
        return kind(m, n, size | 1, dim=dim, bias=True)
    return kind(m, n, size, stride, dim=dim, bias=True)


kinds = pytest.mark.parametrize("kind", [SubmanifoldConv, SparseConv, Deconv])


@kinds
@pytest.mark.parametrize("dim", [1, 2, 3, 4])
def test_gradcheck(kind, dim):
    x, layer = cloud(dim, dim, 2, extent=3, dtype=torch.float64), make(kind, 2, 3, 2, 2, dim).double()

    def output(features, *parameters):
        return run(kind, layer, x.with_features(features)).features

    assert torch.autograd.gradcheck(output, (x.features.requires_grad_(), *layer.parameters()), fast_mode=True)


@kinds
@given(seeds, st.integers(1, 3), st.integers(1, 70), st.integers(1, 70), st.integers(1, 3), st.integers(1, 2))
def test_tuned_gradients_agree_with_plain_ones_across_many_tasks(kind, seed, dim, m, n, size, stride):
    assume(m * n < 2500)
    layer, results = make(kind, m, n, size, stride, dim), []
    for backend in ("numba", "torch"):
        x = cloud(seed, dim, m, extent=(9000, 100, 21)[dim - 1], backend=backend)
        x.features.requires_grad_()
        y = run(kind, layer, x).features
        incoming = torch.randn(y.shape[::-1]).T  # not contiguous
        results.append((y, *torch.autograd.grad(y, (x.features, layer.weight, layer.bias), incoming)))
    for tuned, plain in zip(*results, strict=True):
        assert_close(tuned, plain)


@every_backend
def test_residual_is_added_and_passes_gradients(backend):
    x, layer = cloud(0, planes=5, backend=backend), SubmanifoldConv(5, 5, bias=True)
    x.features.requires_grad_()
    fused, apart = layer(x, residual=x).features, (layer(x) + x).features
    assert_close(fused, apart)
    assert_close(*(torch.autograd.grad(y.square().sum(), x.features)[0] for y in (fused, apart)))


def test_spconv_is_right_while_torch_has_several_threads():
    layer, threads = SubmanifoldConv(16, 16), torch.get_num_threads()
    with torch.no_grad():
        spconv, plain = (layer(cloud(0, planes=16, extent=30, backend=name)).features for name in ("spconv", "torch"))
    assert_close(spconv, plain)
    assert torch.get_num_threads() == threads


def test_weights_start_with_the_papers_deviation():
    torch.manual_seed(0)
    layer = SubmanifoldConv(32, 64)
    assert layer.weight.shape == (27, 32, 64) and layer.bias is None
    assert layer.weight.std().item() == pytest.approx((2 / (32 * 27)) ** 0.5, rel=0.02)
