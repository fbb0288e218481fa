"""Training, fine-tuning and predicting on generated scans in feet."""

import numpy as np
import pytest
import torch

from sscn.data.catalog import add_dataset
from sscn.data.own.options import ImportOptions
from sscn.errors import InputError
from sscn.experiments.config_reader import load_config
from sscn.experiments.runs import create_run
from sscn.experiments.training.fine_tuning import adopt_weights
from sscn.experiments.training.loop import train
from sscn.experiments.training.thinning import random_part
from sscn.inference.ground import height_above_ground
from sscn.inference.networks import build_network
from sscn.inference.segmenter import load
from tests.data.town import town, write_las
from tests.experiments.tiny import stopped_run, weights

FOOT = 0.3048
SMALL = {"model.widths": [8, 8], "training.epochs": 3}


@pytest.fixture
def scans(tmp_path, one_thread):
    for seed in range(4):
        points, codes = town(seed, side=24, density=4)
        write_las(tmp_path / "scans" / f"{seed}.las", points / FOOT, codes)
    return add_dataset("town", tmp_path / "scans", options=ImportOptions(units="ft", ignore="7", split="3,1"))


def config(settings=SMALL):
    return load_config("quick-scans", {"dataset": "town"} | settings)


def test_a_model_learns_and_takes_a_file_as_it_took_the_training_files(scans):
    train(run := create_run(config(SMALL | {"training.epochs": 30})))
    summary, segmenter, sample = run.summary(), load(run.name), scans.split("val")[0]
    assert run.origin.score_name == "class mIoU" and summary.headline == summary.class_miou > 50
    assert (segmenter.card.up, segmenter.card.units, segmenter.card.protocol) == ("z", "ft", "custom")

    points, codes = town(int(sample.name[0]), side=24, density=4)
    labels = segmenter.predict(points / FOOT)
    assert (segmenter.card.taxonomy.coded(labels) == codes).mean() > 0.85
    assert (segmenter.predict(points[:, [0, 2, 1]] * [1, 1, -1], up="y", units="m") == labels).mean() > 0.99
    assert (segmenter.predict(np.r_[points / FOOT, [[0, 0, 0]]])[:-1] == labels).mean() > 0.95
    np.testing.assert_array_equal(segmenter.infer(sample).labels, segmenter.label([sample])[0])


def test_the_defaults_follow_the_scans_and_what_cannot_apply_is_refused(scans):
    usual = config({})
    assert (usual.input.voxel_size, usual.input.features) == (scans.survey.voxel_size, ("height", "normals"))
    assert usual.training.steps(3) == 300
    for family in ("ssc-c3", "sc-fcn", "dense-3d", "shape-context"):
        assert config({"model.family": family}).card(scans).model.family == family
    with pytest.raises(InputError, match="quick-scans"):
        load_config("quick", {"dataset": "town"}).card(scans)
    with pytest.raises(InputError, match="have none"):
        config({"input.features": ["color"]}).card(scans)


def test_a_window_is_a_full_column_of_the_scan(scans):
    narrow, sample, random = config({"training.window": 10}), scans.split("train")[0], np.random.default_rng(0)
    side, windows = 10 * narrow.input.voxel_size, [random_part(sample, narrow, random) for _ in range(20)]
    for window in windows:
        assert np.ptp(window.points, axis=0)[::2] == pytest.approx([side, side], rel=0.1)
    assert len({len(window) for window in windows}) > 5 and random_part(sample, config(), random) is sample


def test_height_is_taken_from_the_ground_nearby():
    across = np.linspace(-500, 500, 2001, dtype=np.float32)
    points = np.stack([across, across / 10, across * 0])
    points[1, 1500] += 8
    heights = height_above_ground(points, 6)
    assert heights[1500] == pytest.approx(8, abs=0.41) and np.delete(heights, 1500).max() < 0.41


def test_fine_tuning_keeps_what_fits_of_a_shipped_model(scans):
    tuned, parent = config({"training.start_from": "nyuv2-best"}), load("nyuv2-best")
    assert tuned.model == parent.card.model and tuned.input.voxel_size == scans.survey.voxel_size
    assert ("color", *tuned.input.features) == parent.card.input.features
    network = build_network(card := tuned.card(scans), seed=0)
    assert 0.9 < adopt_weights(network, card, "nyuv2-best") < 1
    (stem, *rest), (old_stem, *old_rest) = network.parameters(), parent.network.parameters()
    assert torch.equal(stem, old_stem[:, 3:])
    assert all(torch.equal(new, old) or new.shape[-1] == 3 for new, old in zip(rest, old_rest, strict=True))
    assert load_config("quick-generated-shapes", {"training.start_from": "shapenet-best"}).model == (
        load("shapenet-best").card.model
    )


def test_a_classifier_is_kept_only_for_the_same_classes(scans):
    parent = stopped_run(config(), "parent")
    card = config({"training.start_from": "parent"}).card(scans)
    assert adopt_weights(build_network(card, 1), card, "parent") == 1
    other = card.model_copy(update={"taxonomy": card.taxonomy.model_copy(update={"codes": (1, 2, 3)})})
    adopt_weights(network := build_network(other, 1), other, str(parent.checkpoint))
    assert torch.equal(network.classifier.weight, build_network(other, 1).classifier.weight)


def test_fine_tuning_resumes_bit_for_bit_even_without_its_parent(scans):
    parent = stopped_run(config(), "parent")
    tuned = config({"training.start_from": "parent", "training.epochs": 3, "training.window": 16})
    train(unbroken := create_run(tuned))
    assert "100.0% of the weights" in unbroken.log.read_text()
    resumed = stopped_run(tuned)
    parent.delete()
    train(resumed)
    assert weights(resumed) == weights(unbroken)
    with pytest.raises(InputError, match="'parent' is not a shipped model"):
        config({"training.start_from": "parent"})
