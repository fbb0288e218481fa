"""Cases worked out by hand."""

import numpy as np
import pytest

from sscn.analysis.pareto import pareto_front
from sscn.analysis.scores import Scorer
from sscn.data.sample import Sample
from sscn.data.taxonomy import Category, Taxonomy

PARTS = Taxonomy(
    classes=("a0", "a1", "a2", "b0", "b1"),
    categories=(Category(name="a", first=0, count=3), Category(name="b", first=3, count=2)),
)


def score(taxonomy, *cases):
    scorer = Scorer(taxonomy)
    for index, (category, truth, prediction) in enumerate(cases):
        sample = Sample(name=str(index), cloud=np.zeros((len(truth), 3)), labels=np.int16(truth), category=category)
        scorer.add(sample, np.array(prediction))
    return scorer.scores()


def test_shapes_average_over_parts_then_shapes_and_an_absent_part_scores_in_full():
    scores = score(
        PARTS,
        ("a", [0, 0, 1, 1], [0, 1, 1, 1]),  # 1/2, 2/3, absent
        ("a", [0, 0], [0, 2]),  # 1/2, absent, 0
        ("b", [3, 4], [3, 4]),
    )
    first, second = 100 * (1 / 2 + 2 / 3 + 1) / 3, 50
    assert scores.per_sample == pytest.approx({"0": first, "1": second, "2": 100})
    assert scores.headline == scores.instance_miou == pytest.approx((first + second + 100) / 3)
    assert scores.class_miou == pytest.approx(((first + second) / 2 + 100) / 2)
    assert scores.pixel_accuracy == 75


def test_frames_pool_their_labelled_pixels_and_a_missing_prediction_is_wrong():
    scores = score(Taxonomy(classes=("x", "y", "z")), (None, [0, 0, 0, 1, -1], [0, 0, 1, 1, 2]), (None, [1], [-1]))
    assert scores.instance_miou is None
    assert scores.headline == scores.pixel_accuracy == 60
    assert scores.per_sample == {"0": 75, "1": 0}
    assert scores.class_iou == {"x": pytest.approx(200 / 3), "y": pytest.approx(100 / 3), "z": None}
    assert scores.class_miou == pytest.approx(50)
    assert scores.confusion == [[2, 1, 0], [0, 1, 0], [0, 0, 0]]


def test_pareto_front():
    assert pareto_front([3, 1, 2, 2, 5, 4], [70, 50, 40, 60, 80, 70]) == [1, 3, 0, 4]
