"""That the benchmark compares like with like. Nothing here asserts a time."""

import json

import pytest
import torch
from typer.testing import CliRunner

from sscn import SparseTensor
from sscn.cli.main import app
from sscn.experiments.bench.cases import CASES, Case, inputs_of
from sscn.experiments.bench.jobs import frame_prediction, training_steps
from sscn.experiments.bench.networks import Contender, spconv_twin
from sscn.experiments.timing import threads
from tests.engine.clouds import assert_close, need


@pytest.mark.parametrize("kind", ["U-Net", "residual U-Net", "FCN"])
def test_the_spconv_twin_computes_our_logits_and_gradients(kind):
    need("spconv")
    torch.manual_seed(0)
    coords, features = inputs_of("1 shape").tensors[0]
    coords[:, 1:] -= 500
    ours = Contender(Case("1 shape", (8, 16, 24), kind).network(1), SparseTensor)
    results = []
    with threads(1):
        for contender in (spconv_twin(ours.network, 3), ours):
            given = features.clone().requires_grad_()
            logits = contender.network(contender.make_input(coords, given))
            results.append((logits, *torch.autograd.grad(logits.square().sum(), given)))
    for theirs, expected in zip(*results, strict=True):
        assert_close(theirs, expected, 1e-3)


def test_without_real_data_it_says_that_its_samples_are_generated():
    need("spconv")
    result = CliRunner().invoke(app, ["bench", "--only", "1 shape", "--seconds", "0", "--json"])
    (case,) = json.loads(result.stdout)["cases"]
    assert case["data"] == "generated-shapes"
    assert case["training"]["ratio"] == case["training"]["spconv"] / case["training"]["ours"]
    figures = [*training_steps(0), *frame_prediction(0)]
    assert len(figures) == 9 and all(figure.data.startswith("generated") for figure in figures)


def test_every_source_gives_distinct_valid_inputs():
    for source in {case.source for case in CASES}:
        assert len({len(SparseTensor(*pair)) for pair in inputs_of(source).tensors}) > 1
