import numpy as np
import pytest
import torch

import sscn
from sscn.data.catalog import open_dataset
from sscn.data.nyuv2 import CROPPED_CAMERA
from sscn.experiments.evaluation import evaluate
from sscn.inference.checkpoint import encode
from sscn.inference.networks import build_network
from sscn.inference.preprocessing import make_batch, prepare
from sscn.inference.segmenter import Segmenter
from sscn.inference.views import evaluation_view
from tests.inference.test_preprocessing import card_for


def untrained(dataset, **settings):
    card = card_for(dataset, model__widths=[8, 8], **settings)
    return Segmenter(card, build_network(card, seed=0).eval())


@pytest.fixture(scope="module")
def shape_model():
    return untrained("generated-shapes")


@pytest.fixture(scope="module")
def frame_model():
    return untrained("generated-rooms", input__voxel_size=8)


@pytest.fixture(scope="module")
def points():
    return np.array(open_dataset("generated-shapes").split("val")[0].points)


@pytest.fixture(scope="module")
def rgbd():
    frame = open_dataset("generated-rooms").split("val")[0]
    return frame.colors.reshape(*frame.depth.shape, 3), frame.depth


def test_a_checkpoint_alone_gives_the_same_labels(shape_model, points, tmp_path):
    (tmp_path / "m.safetensors").write_bytes(encode(shape_model.card, shape_model.network))
    loaded = sscn.load(tmp_path / "m.safetensors")
    assert loaded.class_names[12] == "chair back"
    assert np.array_equal(loaded.predict(points, category="Chair", views=3), shape_model.predict(points, "chair", 3))


def test_labels_are_the_parts_of_one_category(shape_model, points):
    assert set(shape_model.predict(torch.from_numpy(points), category="chair")) <= {12, 13, 14, 15}
    labels = set(shape_model.predict(points.tolist()))
    assert any(labels <= set(category.parts) for category in shape_model.card.taxonomy.categories)


def test_logits_are_summed_over_views_and_batching_changes_nothing(shape_model):
    card, samples = shape_model.card, list(open_dataset("generated-shapes").split("val")[:3])
    total = 0
    for view in range(3):
        batch = make_batch(card, [prepare(card, samples[1])], [evaluation_view(card, samples[1].name, view)])
        total += shape_model.network(batch.x)[batch.site_of_point]
        parts = card.taxonomy.category(samples[1].category).parts
        expected = total[:, parts].argmax(1).numpy() + parts.start
        assert (shape_model.label(samples, view + 1)[1] == expected).mean() > 0.999


def test_points_that_are_not_finite_keep_their_place(shape_model, points):
    labels = shape_model.predict(np.insert(points, 5, [np.nan, 0, 0], axis=0), "chair")
    assert labels[5] == -1 and np.array_equal(np.delete(labels, 5), shape_model.predict(points, "chair"))
    assert shape_model.predict(np.zeros((0, 3))).shape == (0,)
    assert shape_model.predict(np.ones((4, 3)), "mug").min() >= 36


@pytest.mark.parametrize("views", [1, 2])
def test_pixels_without_depth_get_no_label(frame_model, rgbd, views):
    rgb, depth = rgbd[0][::2, ::2], rgbd[1][::2, ::2].copy()
    depth[:10], depth[50, 50] = 0, np.nan
    labels = frame_model.predict_rgbd(rgb, depth, views=views)
    assert np.array_equal(labels == -1, ~(depth > 0)) and labels.max() < 40
    assert (frame_model.predict_rgbd(rgb, np.zeros_like(depth), views=views) == -1).all()


def test_intrinsics_come_in_three_forms(frame_model, rgbd):
    fx, fy, cx, cy = vars(CROPPED_CAMERA).values()
    for camera in (CROPPED_CAMERA, (fx, fy, cx, cy), [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]):
        assert np.array_equal(frame_model.predict_rgbd(*rgbd, camera), frame_model.predict_rgbd(*rgbd))


def test_mistakes_are_named(shape_model, frame_model, points, rgbd):
    rgb, depth = rgbd
    mistakes = {
        "unknown category": lambda: shape_model.predict(points, "sofa"),
        r"not \(N, 3\)": lambda: shape_model.predict(points[:, :2]),
        "views must be": lambda: shape_model.predict(points, views=0),
        "not RGB-D frames": lambda: shape_model.predict_rgbd(rgb, depth),
        "needs colours": lambda: frame_model.predict(points),
        "must be in metres": lambda: frame_model.predict_rgbd(rgb, depth * 1000),
        "integers from 0 to 255": lambda: frame_model.predict_rgbd(rgb / 255, depth),
        "Expected an image": lambda: frame_model.predict_rgbd(rgb[1:], depth),
        "other classes": lambda: evaluate(shape_model, open_dataset("generated-rooms")),
    }
    for message, mistake in mistakes.items():
        with pytest.raises(sscn.InputError, match=message):
            mistake()


def test_evaluation_costs_are_fvcores_means_over_samples_with_all_views(shape_model):
    card, dataset = shape_model.card, open_dataset("generated-shapes")
    result = evaluate(shape_model, dataset, views=2, at_most=2)
    costs = [
        sscn.count_cost(shape_model.network, make_batch(card, [prepare(card, s)], [evaluation_view(card, s.name, v)]).x)
        for s in dataset.split("val").thinned(2)
        for v in range(2)
    ]
    assert (result.split, result.samples, result.complete, result.generated) == ("val", 2, False, True)
    assert result.flops == sum(cost.flops for cost in costs) / 2
    assert result.activations == sum(cost.activations for cost in costs) / 2
