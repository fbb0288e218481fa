from dataclasses import replace

import numpy as np
import pytest
import torch

from sscn.data.catalog import open_dataset
from sscn.data.sample import Intrinsics, Sample
from sscn.experiments.config_reader import make_config
from sscn.inference.preprocessing import make_batch, prepare
from sscn.inference.views import Augmentation, View, evaluation_view, training_view

AS_IT_IS = View(np.eye(3, dtype=np.float32), np.zeros(3), np.ones(3))


def card_for(dataset="generated-shapes", **settings):
    config = make_config({"dataset": dataset} | {key.replace("__", "."): value for key, value in settings.items()})
    return config.card(open_dataset(dataset))


def batch_of(card, *samples, view=AS_IT_IS):
    return make_batch(card, [prepare(card, sample) for sample in samples], [view] * len(samples))


@pytest.fixture(scope="module")
def shapes():
    return list(open_dataset("generated-shapes").split("val")[:3])


def test_a_shape_fills_a_sphere_of_diameter_s_and_its_density_has_mean_one(shapes):
    card = card_for(input__scale=48, input__features=["density"])
    assert np.linalg.norm(prepare(card, shapes[0]).voxels, axis=0).max() == pytest.approx(24)
    x = batch_of(card, *shapes).x
    assert [x.features[x.coords[:, 0] == n].mean().item() for n in range(3)] == pytest.approx([1, 1, 1])


@pytest.mark.parametrize("protocol", ["rotated", "aligned"])
def test_families_on_a_grid_stay_on_it(shapes, protocol):
    card, random = card_for(protocol=protocol, model__family="dense-3d", input__scale=16), np.random.default_rng(0)
    for _ in range(50):
        coords = batch_of(card, *shapes, view=training_view(card, Augmentation(stretch=0.4), random)).x.coords[:, 1:]
        assert coords.min() >= 0 and coords.max() < 16


def test_rotated_views_are_uniform_and_aligned_ones_only_mirror():
    rotated, aligned = card_for(protocol="rotated"), card_for(protocol="aligned")
    matrices = np.array([evaluation_view(rotated, f"shape {n}", 0).matrix for n in range(600)])
    assert np.allclose(matrices @ matrices.transpose(0, 2, 1), np.eye(3), atol=1e-5)
    assert abs(np.linalg.det(matrices).mean()) < 0.15 and np.abs(matrices.mean(axis=0)).max() < 0.1
    assert np.allclose(np.square(matrices).mean(axis=0), 1 / 3, atol=0.05)
    assert [evaluation_view(aligned, "a", n).matrix.diagonal().tolist() for n in (0, 1)] == [[1, 1, 1], [1, 1, -1]]


def test_the_papers_frame_input_by_hand():
    camera = Intrinsics(518.8579011745019, 519.4696111212749, -0.5, 1.5)
    colors = np.uint8([[0, 0, 255], [255, 0, 255], [255, 255, 255], [0, 0, 0]])
    frame = Sample(name="f", depth=np.float32([[1.01, 1.01], [2.01, 0]]), colors=colors, intrinsics=camera)
    batch = batch_of(card_for("generated-rooms"), frame)
    assert batch.x.coords.tolist() == [[0, 0, 0, -101], [0, 0, 0, -51]]
    assert torch.allclose(batch.x.features, torch.tensor([[1.0, 1, 1, 1], [0, -1, 1, 1]]), atol=1e-6)
    assert batch.site_of_point.tolist() == [1, 1, 0]
    assert batch_of(card_for("generated-rooms", input__layout="flat"), frame).x.coords.tolist() == [[0, 0, 0, 0]]


def test_normals_position_and_height_of_a_tilted_plane():
    normal, (u, v) = np.array([2, 1, 2]) / 3, np.random.default_rng(0).uniform(-1, 1, (2, 20_000, 1))
    plane = Sample(name="p", cloud=u * [1, 0, -1] + v * [1, -4, 1] / 3)
    features = batch_of(card_for(input__features=["normals", "height", "position"]), plane).x.features.numpy()
    expected = np.outer(normal, normal)[[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]]
    assert np.median(features[:, :6], axis=0) == pytest.approx(expected, abs=0.01)
    assert np.ptp(features[:, 6] - features[:, 8]) < 1e-5 and 0 <= features[:, 6].min() < 0.03
    assert np.abs(features[:, 7:] @ normal).max() < 0.02


def test_units_and_a_far_origin_change_nothing(shapes):
    card, moved = card_for(), replace(shapes[0], cloud=shapes[0].cloud.astype(float) * 1000 + 5e9)
    assert np.allclose(prepare(card, moved).voxels, prepare(card, shapes[0]).voxels, atol=1e-4)


def test_a_strided_frame_keeps_its_pixels_where_they_were():
    frame = open_dataset("generated-rooms").split("val")[0]
    kept = np.arange(len(frame)).reshape(frame.depth.shape)[2::3, 1::3].ravel()
    strided = frame.window(slice(2, None, 3), slice(1, None, 3))
    assert np.allclose(strided.points, frame.points[kept], atol=1e-5)
    assert np.array_equal(strided.labels, frame.labels[kept]) and np.array_equal(strided.colors, frame.colors[kept])
