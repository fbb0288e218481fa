"""Whole networks do not care how their input is arranged."""

import gc
import os
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

import sscn
from sscn.models import FCN, UNet
from tests.engine.clouds import assert_close, cloud, every_backend, need

architectures = pytest.mark.parametrize("architecture", [UNet, FCN])


def network(architecture=UNet, dim=3, widths=(8, 12, 16)):
    torch.manual_seed(0)
    return architecture(3, 5, widths, residual=True, dim=dim).eval()


@architectures
@every_backend
@torch.no_grad()
def test_row_order_batching_and_whole_stride_shifts_change_nothing(architecture, backend):
    model, x = network(architecture), cloud(0, extent=10, backend=backend)
    coords, features, expected = x.coords, x.features, model(cloud(0, extent=10, backend="torch"))

    def output(coords, features):
        return model(sscn.SparseTensor(coords, features, backend=backend))

    order, second = torch.randperm(len(x)), coords[:, 0] == 1
    assert_close(output(coords[order], features[order]), expected[order])
    assert_close(output(coords[second], features[second]), expected[second])
    assert_close(output(coords * torch.tensor([1000, 1, 1, 1]), features), expected)
    for shift in ([-4, -8, -400], [40_000_000, -40_000_000, 4]):
        assert_close(output(coords + torch.tensor([0, *shift]), features), expected)
    apart = coords.clone()
    apart[:, 1:] += torch.where(second, 48_000_000, -48_000_000)[:, None]
    assert_close(output(apart, features), expected)
    apart[:, 0] = 0
    assert_close(output(apart, features), expected)


def step(model, x):
    y = model(x)
    return [y, *torch.autograd.grad(y.square().sum(), list(model.parameters()))]


def test_the_bits_are_the_same_twice_and_at_any_thread_count():
    model, threads, results = network().train(), torch.get_num_threads(), []
    model.classifier.bias = None  # torch's own sum would make its gradient
    for count in (threads, threads, 1, 3):
        torch.set_num_threads(count)
        results.append(step(model, cloud(0, extent=26)))
    torch.set_num_threads(threads)
    assert all(torch.equal(a, b) for other in results[1:] for a, b in zip(results[0], other, strict=True))


def test_several_threads_may_share_a_model_and_an_input():
    model, x = network(), cloud(0, extent=20)
    expected = model(cloud(0, extent=20))
    with ThreadPoolExecutor(5) as pool:
        assert all(torch.equal(y, expected) for y in pool.map(model, [x] * 20))


AWKWARD = {
    "no sites": np.zeros((0, 4), int),
    "one site": np.array([[0, -3, 5, 7]]),
    "flat": np.array([[0, a, b, 0] for a in range(9) for b in range(9)]),
    "100,000 across": np.array([[0, 0, 0, 0], [0, 0, 0, 1], [3, 100_000, 100_000, 100_000]]),
    "100,000 across in 4D": np.array([[0, 0, 0, 0, 0], [0, 0, 0, 0, 1], [0, *[100_000] * 4]]),
    "int8 at its ends": np.array([[0, 127, 127, 127], [0, -128, -128, -128]], np.int8),
}


@architectures
@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.parametrize("backend", ["numba", "spconv"])
def test_awkward_inputs_train_and_infer_with_more_scales_than_extent(architecture, name, backend):
    need(backend)
    coords = AWKWARD[name]
    features = np.random.default_rng(0).normal(size=(len(coords), 3))
    model = network(architecture, coords.shape[1] - 1, [4] * 8).train()
    assert all(part.isfinite().all() for part in step(model, sscn.SparseTensor(coords, features, backend=backend)))
    with torch.no_grad():
        y, expected = (model.eval()(sscn.SparseTensor(coords, features, backend=b)) for b in (backend, "torch"))
    assert y.shape == (len(coords), 5)
    assert_close(y, expected)


@every_backend
@torch.no_grad()
def test_memory_layout_changes_nothing(backend):
    model, x = network(), cloud(0, backend=backend)
    coords, features = x.coords.int().T.contiguous().T, x.features.repeat_interleave(2, dim=1)[:, ::2]
    assert torch.equal(model(sscn.SparseTensor(coords, features, backend=backend)), model(x))
    backwards = sscn.SparseTensor(coords.numpy()[::-1], features.numpy()[::-1], backend=backend)
    assert_close(model(backwards), model(x).flip(0))


@every_backend
def test_an_input_used_in_inference_mode_can_be_trained_on(backend):
    model, x = network(), cloud(0, backend=backend)
    with torch.inference_mode():
        expected = model(x)
    assert_close(step(model, x)[0], expected)


def test_rule_books_are_freed_with_their_tensor():
    model, x = network(), cloud(0)
    gc.disable()
    try:
        step(model, x)
        sites = weakref.ref(x.sites)
        del x
        assert sites() is None
    finally:
        gc.enable()


@pytest.mark.parametrize("lanes", [4, 16])
def test_other_vector_widths_compute_the_same(lanes):
    tests = ["tests/engine/test_convolution.py", "tests/engine/test_pooling.py", "-k", "tuned_gradients"]
    environment = {**os.environ, "SSCN_VECTOR_LANES": str(lanes)}
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", *tests], env=environment, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stdout


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("backend", ["torch", "spconv"])
def test_a_gpu_agrees_with_the_cpu(backend):
    expected = step(network(), cloud(0))
    for part, expected_part in zip(step(network().cuda(), cloud(0, backend=backend).to("cuda")), expected, strict=True):
        assert_close(part.cpu(), expected_part, 1e-3)
