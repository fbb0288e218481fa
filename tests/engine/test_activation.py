import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import sscn
from sscn.nn import BatchNorm, BatchNormReLU, ReLU
from tests.engine.clouds import assert_close, cloud, every_backend, need


@pytest.mark.parametrize("backend", ["numba", "torch"])
@given(st.integers(0, 999), st.integers(1, 70), st.integers(3, 16), st.booleans(), st.booleans())
def test_batch_norm_equals_torchs_over_the_active_sites(backend, seed, planes, extent, training, relu):
    x = cloud(seed, planes=planes, extent=extent, backend=backend)
    ours, theirs = (BatchNormReLU if relu else BatchNorm)(planes), torch.nn.BatchNorm1d(planes, eps=1e-4)
    for state in (theirs.weight, theirs.bias, theirs.running_mean):
        state.data.normal_()
    ours.load_state_dict(theirs.state_dict(), strict=False)
    features, incoming = x.features.requires_grad_(), torch.randn(len(x), planes)
    y, expected = ours.train(training)(x).features, theirs.train(training)(features)
    incoming *= expected.abs() > 1e-4  # rounding may put these on either side of the kink
    expected = expected.relu() if relu else expected
    assert_close(y, expected)
    assert_close(ours.running_mean, theirs.running_mean)
    assert_close(ours.running_var, theirs.running_var)
    gradients = torch.autograd.grad(y, (features, ours.weight, ours.bias), incoming)
    expected_gradients = torch.autograd.grad(expected, (features, theirs.weight, theirs.bias), incoming)
    for gradient, expected_gradient in zip(gradients, expected_gradients, strict=True):
        assert_close(gradient, expected_gradient)


def test_gradcheck():
    x, layer = cloud(0, 2, dtype=torch.float64), torch.nn.Sequential(BatchNorm(3), ReLU()).double()
    assert torch.autograd.gradcheck(lambda f: layer(x.with_features(f)).features, x.features.requires_grad_())


def test_a_large_mean_does_not_drown_the_variance():
    x = cloud(0, extent=30)
    far = x.features + 10_000
    expected = (far.double() - far.double().mean(0)) / far.double().std(0, correction=0)
    assert_close(BatchNorm(3)(x.with_features(far)).features.double(), expected, 1e-3)


@every_backend
def test_nan_is_not_hidden_by_the_relu(backend):
    need(backend)
    x = sscn.SparseTensor([[0, 0]], [[float("nan"), -1.0]], backend=backend)
    assert BatchNormReLU(2)(x).features.isnan().tolist() == [[True, False]]


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_point_loss_is_cross_entropy_over_the_labelled_points(dtype):
    torch.manual_seed(0)
    logits = (30 * torch.randn(40, 7, dtype=dtype)).requires_grad_()
    sites, labels = torch.randint(40, (300,)), torch.randint(-1, 7, (300,))
    loss = sscn.nn.point_loss(logits, sites, labels)
    expected = torch.nn.functional.cross_entropy(logits[sites], labels, ignore_index=-1)
    assert_close(loss, expected)
    assert_close(*(torch.autograd.grad(3 * value, logits)[0] for value in (loss, expected)))
    assert sscn.nn.point_loss(logits, sites, torch.full((300,), -1)) == 0
