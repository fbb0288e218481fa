"""The two best models, on samples that differ from the benchmark's as users' do."""

import numpy as np
import pytest

import sscn
from sscn.data.catalog import open_dataset
from sscn.errors import InputError
from sscn.inference.orientation import ROTATIONS, upright_rotations
from tests.shipped.robustness import at_resolution, denser, score, with_holes


@pytest.fixture(scope="module")
def shapes(real):
    return sscn.load("shapenet-best"), list(real["shapenet"].split("val").thinned(12))


@pytest.fixture(scope="module")
def frame(real):
    segmenter, sample = sscn.load("nyuv2-best"), real["nyuv2"].split("val")[0]
    rgb = sample.colors.reshape(*sample.depth.shape, 3)
    return segmenter, sample, rgb, segmenter.predict_rgbd(rgb, sample.depth)


def test_a_shape_may_have_any_units_place_orientation_and_density_and_no_category(shapes):
    segmenter, samples = shapes

    def awkward(sample, index):
        moved = denser(sample.points, index) @ ROTATIONS[2 * index].T * 1000.0 + np.array([5e5, 4e6, 300])
        return segmenter.predict(moved, views=3)[: len(sample)]

    plain = score(segmenter, samples, lambda sample, _: segmenter.label([sample], 3)[0])
    assert score(segmenter, samples, awkward) > plain - 5 > 70


def test_generated_shapes_are_labelled_well():
    segmenter, samples = sscn.load("shapenet-best"), open_dataset("generated-shapes").split("val").thinned(8)
    assert score(segmenter, samples, lambda sample, _: segmenter.predict(sample.points, views=2)) > 75


@pytest.mark.parametrize("up", ["x", "Y", "+z", "-x", "-y", " -Z"])
def test_an_up_axis_leaves_four_headings(up):
    axis = np.eye(3)["xyz".index(up[-1].lower())] * (-1 if "-" in up else 1)
    assert (upright_rotations(up) @ axis).tolist() == [[0, 1, 0]] * 4


def test_an_unknown_up_axis_is_refused(shapes):
    with pytest.raises(InputError, match="up axis"):
        shapes[0].predict(shapes[1][0].points, up="w")


def test_a_frame_may_have_holes(frame):
    segmenter, sample, rgb, whole = frame
    labels = segmenter.predict_rgbd(rgb, depth := with_holes(sample.depth, 0))
    holes = np.isnan(depth)
    assert (labels[holes] == -1).all() and (labels == whole)[~holes].mean() > 0.75


def test_a_frame_may_have_a_quarter_of_the_resolution(frame):
    segmenter, sample, _, whole = frame
    assert (at_resolution(segmenter, sample, 0.25) == whole.ravel()).mean() > 0.75


def test_a_cloud_without_colour_is_refused(frame):
    with pytest.raises(InputError, match="colours"):
        frame[0].predict(frame[1].points)
