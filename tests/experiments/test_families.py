"""Every family learns, through the one interface."""

import numpy as np
import pytest
import torch

from sscn.data.catalog import open_dataset
from sscn.experiments.config import fitted_widths
from sscn.experiments.config_reader import load_config, make_config, preset_names
from sscn.experiments.training.cluster import Cluster
from sscn.experiments.training.loss import batch_loss
from sscn.experiments.training.muon import Muon
from sscn.experiments.training.trainer import Trainer
from sscn.inference.checkpoint import encode
from sscn.inference.segmenter import Segmenter, load

SHAPES = {"dataset": "generated-shapes", "input.scale": 8, "training.batch_size": 8, "training.epochs": 0.6}
FRAMES = {"dataset": "generated-rooms", "input.voxel_size": 16, "training.batch_size": 1, "training.epochs": 0.5}
FAMILIES = ["ssc-fcn", "ssc-unet", "ssc-c3", "sc-fcn", "dense-3d", "multiview-2d", "shape-context"]


def trainer_for(settings):
    config = make_config(settings)
    return Trainer(config, open_dataset(config.dataset), Cluster(torch.device("cpu")))


@pytest.mark.parametrize(
    ("family", "settings"),
    [
        *((family, SHAPES) for family in FAMILIES),
        ("dense-3d", SHAPES | {"model.body": "unet", "protocol": "rotated"}),
        ("ssc-fcn", FRAMES),
        ("ssc-fcn", FRAMES | {"input.layout": "flat"}),
        ("dense-2d", FRAMES),
    ],
)
def test_it_learns_and_survives_a_checkpoint(family, settings, tmp_path):
    trainer = trainer_for(settings | {"model.family": family, "model.widths": fitted_widths(family, [8, 16])})
    losses = [trainer.step(number) for number in range(trainer.steps)]
    assert trainer.step(0) < 0.95 * losses[0]
    (tmp_path / "model").write_bytes(encode(trainer.card, trainer.network))
    samples = [trainer.samples[0]]
    expected = Segmenter(trainer.card, trainer.network.eval()).label(samples)
    assert np.array_equal(load(tmp_path / "model", "cpu").label(samples), expected)


@pytest.mark.parametrize("name", preset_names())
def test_every_preset_takes_a_step(name):
    dataset = "generated-rooms" if load_config(name).protocol == "nyuv2" else "generated-shapes"
    settings = load_config(name, {"dataset": dataset, "training.batch_size": 1}).settings()
    assert np.isfinite(trainer_for(settings).step(0))


def test_the_papers_schedule_steps_down_each_epoch():
    trainer = trainer_for(load_config("rotated-ssc-fcn", {"dataset": "generated-shapes"}).settings())
    assert [trainer.learning_rate(step) for step in (0, 29, 30, 300)] == pytest.approx(
        0.1 * np.exp([0, 0, -0.04, -0.4])
    )


def test_without_the_category_term_the_loss_is_cross_entropy_within_the_category():
    trainer = trainer_for(SHAPES)
    batch, taxonomy = trainer.batch(0), trainer.card.taxonomy
    logits, total = torch.randn(len(batch.x), 50, generator=torch.Generator().manual_seed(0)), 0
    for sample, span in zip(batch.samples, batch.spans, strict=True):
        parts = taxonomy.category(sample.category).parts
        labels = torch.tensor(sample.labels.astype(int) - parts.start)
        total += torch.nn.functional.cross_entropy(logits[batch.site_of_point[span]][:, parts], labels, reduction="sum")
    assert torch.isclose(batch_loss(logits, batch, taxonomy, 0), total / len(batch.site_of_point))


def test_the_tuned_loss_agrees_with_the_plain_one():
    trainer, results = trainer_for(SHAPES), []
    batch = trainer.batch(0)
    logits = 20 * torch.randn(len(batch.x), 50, generator=torch.Generator().manual_seed(0))
    for dtype in (torch.float32, torch.float64):
        given = logits.to(dtype).requires_grad_()
        loss = trainer.loss(given, batch)
        results.append((loss.float(), torch.autograd.grad(loss, given)[0].float()))
    torch.testing.assert_close(*results, atol=1e-7, rtol=1e-4)
    assert trainer.loss(logits.detach().index_fill(1, torch.tensor(49), torch.nan), batch).isnan()


@pytest.mark.parametrize("shape", [(200, 16), (8, 40)])
def test_muon_keeps_the_singular_vectors_and_evens_out_the_values(shape):
    u, _, v = torch.linalg.svd(torch.randn(shape, generator=torch.Generator().manual_seed(0)), full_matrices=False)
    weight, idle = torch.zeros(1, *shape), torch.ones(1, *shape)
    weight.grad, idle.grad = (u * torch.logspace(-3, -4.5, len(v)) @ v)[None], torch.zeros_like(idle)
    optimizer = Muon([weight, idle], weight_decay=0)
    optimizer.param_groups[0]["lr"] = 5 / max(shape) ** 0.5
    optimizer.step()
    core = -u.T @ weight[0] @ v.T
    assert torch.allclose(core, core.diag().diag(), atol=0.01)
    assert core.diag().min() > 0.6 and core.diag().max() < 1.3
    assert (idle == 1).all()
