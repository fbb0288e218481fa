from typing import get_args

import pytest

from sscn import count_cost
from sscn.data.catalog import open_dataset
from sscn.errors import InputError
from sscn.experiments.config_reader import load_config, parse_settings
from sscn.experiments.draft import Draft
from sscn.experiments.sizing.blueprint import blueprint
from sscn.experiments.sizing.budget import fitting, outlines
from sscn.experiments.sizing.estimate import seconds_per_step, training_blueprint
from sscn.experiments.sizing.latency import backend_latencies
from sscn.inference.card import Family
from sscn.inference.networks import build_network
from sscn.inference.preprocessing import make_batch, prepare
from sscn.inference.views import evaluation_view

SHAPES = Draft("quick-generated-shapes", "generated-shapes").changed({"model.widths": [3, 5, 4], "input.scale": 13})
ROOMS = Draft("nyuv2-dense-2d", "generated-rooms").changed({"model.widths": [3, 5, 4], "input.voxel_size": 9})


def card_and_sample(draft):
    dataset = open_dataset(draft.dataset)
    return draft.config.card(dataset), dataset.split("val")[1]


def per_layer(cost):
    return sorted(
        (layer.name.removesuffix(".conv"), layer.sites, layer.flops, layer.parameters) for layer in cost.layers
    )


def counted(draft):
    card, sample = card_and_sample(draft)
    x = make_batch(card, [prepare(card, sample)], [evaluation_view(card, sample.name, 0)]).x
    return count_cost(build_network(card, 0), x)


@pytest.mark.parametrize(
    "draft",
    [
        *(SHAPES.of_family(family) for family in get_args(Family) if family != "dense-2d"),
        SHAPES.changed({"model.residual": True, "model.blocks": 2}),
        SHAPES.of_family("dense-3d").changed({"model.body": "unet", "model.residual": True, "input.scale": 12}),
        ROOMS,
    ],
    ids=Draft.command,
)
def test_a_blueprint_costs_what_fvcore_counts(draft):
    assert per_layer(blueprint(*card_and_sample(draft)).own) == per_layer(counted(draft))


def test_the_twins_of_an_fcn_are_the_sc_and_dense_families():
    costs = blueprint(*card_and_sample(SHAPES.of_family("ssc-fcn"))).costs
    for kind, family in (("SC", "sc-fcn"), ("dense", "dense-3d")):
        assert per_layer(costs[kind]) == per_layer(counted(SHAPES.of_family(family)))


def test_reach_grows_by_the_kernel_at_each_scale():
    layers = blueprint(*card_and_sample(SHAPES.of_family("ssc-fcn"))).layers
    assert [layer.reach for layer in layers] == [3, 5, 6, 10, 12, 20]


@pytest.mark.parametrize("family", ["ssc-unet", "ssc-c3", "shape-context", "multiview-2d"])
def test_what_fits_a_budget_costs_what_was_promised(family):
    draft = SHAPES.of_family(family).changed({"views": 2})
    card, sample = card_and_sample(draft)
    candidates = fitting(outlines(card, [sample]), 2e7)
    assert len(candidates) >= 5
    for candidate in candidates:
        cost = blueprint(*card_and_sample(draft.changed(candidate.settings)), twins=False).own
        assert (2 * cost.flops, 2 * cost.activations) == (candidate.flops, candidate.activations)
        assert candidate.flops <= 2e7


def test_what_cannot_fit_in_memory_is_refused_with_its_size():
    huge = SHAPES.of_family("dense-3d").changed({"input.scale": 1024, "model.widths": [512]})
    with pytest.raises(InputError, match=r"about [\d,.]+ GB"):
        blueprint(*card_and_sample(huge), twins=False).check_memory(16)


def test_steps_and_backends_can_be_timed():
    dataset = open_dataset(SHAPES.dataset)
    assert seconds_per_step(SHAPES.config, dataset, training_blueprint(SHAPES.config, dataset).own.flops) > 0
    card, sample = card_and_sample(SHAPES)
    assert {"numba", "torch"} <= set(backend_latencies(card, build_network(card, 0).eval(), sample))


def test_a_draft_keeps_only_real_changes_and_survives_its_text():
    draft = SHAPES.changed({"protocol": "rotated", "training.epochs": 10, "input.features": ["density", "normals"]})
    assert "training.epochs" not in draft.changes
    assert load_config(draft.preset, parse_settings("\n".join(draft.assignments()), "")) == draft.config
    assert draft.command().startswith("sscn train quick-generated-shapes --set model.widths=3,5,4 --set")
    assert len(SHAPES.of_family("ssc-c3").of_family("ssc-fcn").config.model.widths) > 1
