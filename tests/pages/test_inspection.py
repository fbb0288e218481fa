"""What the Data and Predict pages compute, without Streamlit."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

import sscn
from sscn.analysis.meter import Meter
from sscn.analysis.voxel_sweep import ladder_for, voxels_of
from sscn.data.catalog import open_dataset
from sscn.data.formats import Scan
from sscn.data.sample import Intrinsics, Sample
from sscn.data.taxonomy import NYUV2, Taxonomy
from sscn.errors import InputError
from sscn.experiments.config_reader import make_config
from sscn.experiments.prediction.candidates import score_of
from sscn.experiments.prediction.own_file import OwnFile
from sscn.experiments.prediction.predictor import Predictor, Request
from sscn.experiments.prediction.turning import rotation_matrix, turned
from sscn.figures.samples import Scenes
from sscn.inference.networks import build_network
from sscn.inference.scans import label_scan
from sscn.inference.segmenter import Segmenter

SHAPES = open_dataset("generated-shapes")
TWO = Taxonomy(classes=("a", "b"))


@pytest.fixture(scope="module")
def chair():
    split = SHAPES.split("val")
    return split[split.categories.index("chair")]


def untrained(family="ssc-unet", scale=16):
    settings = {"dataset": SHAPES.name, "protocol": "rotated", "model.widths": [4, 8], "input.scale": scale}
    card = make_config(settings | {"model.family": family}).card(SHAPES)
    return Segmenter(card, build_network(card, seed=0).eval())


def test_voxels_count_their_neighbours_and_the_labels_that_they_lose():
    along_x = np.array([-1.9, -1.8, -1.7, -0.5, -0.4, 1.9, np.nan])
    labels = np.array([0, 1, 1, -1, -1, 0, 0], np.int16)
    sample = Sample(name="row", cloud=along_x[:, None] * [1, 0, 0] + 5e6, labels=labels)
    voxels = voxels_of(sample, TWO, 1.0)
    assert voxels.labels.tolist() == [1, -1, 0]
    assert (voxels.centres[:, 0] - 5e6).tolist() == [-1.5, -0.5, 1.5]
    assert voxels.step == (3, pytest.approx(2 / 3), pytest.approx(20), None)
    assert voxels_of(replace(sample, labels=None), TWO, 1.0).step[2:] == (None, None)


def test_a_scene_is_swept_in_metres_unless_its_units_cannot_be(chair):
    room = replace(chair, cloud=chair.points * 6 / np.ptp(chair.points))
    assert ladder_for(room, "scans").in_metres and not ladder_for(room, "shapes").in_metres
    assert not ladder_for(replace(room, cloud=room.points * 1000), "scans").in_metres


@pytest.mark.parametrize("count", [5, 3000])
def test_every_voxel_is_drawn_in_its_class(count):
    points = np.arange(count)[:, None] * [1.0, 0, 0]
    sample = Sample(name="row", cloud=points, labels=np.where(np.arange(count) < 2, -1, 1).astype(np.int16))
    traces = Scenes(sample).voxels(voxels_of(sample, TWO, 1.0), 1.0, TWO.classes)["data"]
    assert [trace["name"] for trace in traces] == ["b", "unlabelled"]
    assert [len(trace.get("i", ())) for trace in traces] == ([36, 24] if count == 5 else [0, 0])


@pytest.mark.parametrize("tilt", [30, -90, 180])
def test_a_tilted_frame_holds_every_point_where_the_rotation_puts_it(tilt):
    depth = np.full((30, 40), 2, np.float32)
    depth[5:9, 5:9] = 0
    frame = Sample(name="wall", depth=depth, intrinsics=Intrinsics(50, 40, 18, 16))
    tilted, places = turned(frame, 0, tilt)
    expected = frame.points @ rotation_matrix(0, tilt).T
    assert np.abs(tilted.points[places] - expected)[frame.usable].max() < 0.6 * 2 / 40


def test_threads_that_share_a_predictor_each_get_their_own_count_of_flops(chair):
    segmenter, views = untrained(), [1, 2, 3, 1, 2, 3]
    predictor = Predictor(segmenter)
    with ThreadPoolExecutor(3) as pool:
        found = list(pool.map(lambda count: predictor.predict(chair, Request(count, category="chair")), views))
    for count, prediction in zip(views, found, strict=True):
        meter = Meter(segmenter.network)
        assert np.array_equal(prediction.labels, Segmenter(segmenter.card, meter.model).label([chair], count)[0])
        assert prediction.flops == meter.cost.flops


def test_an_aligned_model_fails_on_a_tilted_shape_until_it_finds_the_pose(chair):
    predictor = Predictor(sscn.load("shapenet-best"))
    upright, tilted, found = (
        score_of(predictor.card, SHAPES, chair, predictor.predict(chair, Request(1, 0, *pose, "chair")).labels)
        for pose in ((0, True), (90, True), (90, False))
    )
    assert tilted < upright - 20 and found == pytest.approx(upright, abs=3)


def test_an_upload_gets_the_labels_of_the_command_line_and_keeps_its_invalid_points(chair):
    points = np.vstack([[np.nan] * 3, chair.points[:, [0, 2, 1]] * [1, -1, 1]])
    file, segmenter = OwnFile(Scan(name="chair.xyz", points=points), "z"), sscn.load("shapenet-best")
    np.testing.assert_allclose(file.sample.points[1:], chair.points)
    straight, tilted = (Predictor(segmenter).predict(file, Request(1, tilt=tilt, posed=False)) for tilt in (0, 90))
    assert np.array_equal(straight.labels, label_scan(segmenter, file.scan, views=1, up="z").labels)
    assert tilted.labels[0] == -1 and (tilted.labels == straight.labels).mean() > 0.9


@pytest.mark.parametrize(
    ("family", "spacings"),
    [
        ("ssc-unet", [1, 1, 2, 2, 1, 1]),
        ("sc-fcn", [1, 1, 2, 2]),
        ("dense-3d", [1, 1, 2, 2]),
        ("multiview-2d", [1, 1, 2, 2]),
        ("shape-context", [1, 2, 4, 8, 16, 1, 1]),
    ],
)
def test_any_layer_of_any_family_shows_its_sites_where_the_input_is(chair, family, spacings):
    predictor = Predictor(untrained(family))
    whole, *planes = (predictor.inspect(chair, Request(), np.eye(3), 2, plane) for plane in (None, 0, 1))
    assert [layer.spacing for layer in whole.layers] == spacings
    assert len(whole.places) == len(whole.values) == whole.layers[2].sites
    assert (whole.values >= 0).all() and not np.array_equal(planes[0].values, planes[1].values)
    # The random rotation of the view is undone.
    assert np.ptp(whole.inputs, axis=0).argmax() == np.ptp(chair.points, axis=0).argmax()
    if family != "multiview-2d":
        apart = np.linalg.norm(whole.inputs[:, None] - whole.places, axis=2).min(axis=1)
        assert apart.max() < spacings[2]


def test_a_grid_that_would_fill_the_memory_is_refused_with_its_estimate(chair):
    with pytest.raises(InputError, match=r"about [\d,.]+ GB"):
        Predictor(untrained("dense-3d", 1024)).predict(chair, Request())


def test_a_model_is_scored_only_against_its_own_classes(chair):
    card, sample = untrained().card, replace(chair, category=None, labels=chair.labels % 2)
    scans = replace(SHAPES, kind="scans", taxonomy=TWO)
    scores = [
        score_of(card.model_copy(update={"taxonomy": taxonomy, "protocol": "custom"}), scans, sample, sample.labels)
        for taxonomy in (TWO, Taxonomy(classes=("b", "a")), NYUV2)
    ]
    assert scores == [100, None, None]
