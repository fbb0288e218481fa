import numpy as np
import pytest

from sscn.data.dataset import Split
from sscn.data.nyuv2 import CROP, CROP_SHAPE, CROPPED_CAMERA, FRAME_SHAPE, NYU_CAMERA
from sscn.data.sample import Intrinsics, Sample
from sscn.data.taxonomy import NYUV2, SHAPENET, Category, Taxonomy
from sscn.errors import InputError

CAMERA = Intrinsics(fx=2, fy=4, cx=1, cy=1)


def test_a_frame_is_back_projected_row_by_row_with_y_up():
    sample = Sample(name="frame", depth=np.array([[2, 2, 2], [4, 4, 0]], np.float32), intrinsics=CAMERA)
    assert len(sample) == 6
    assert sample.points.tolist() == [[-1, 0.5, -2], [0, 0.5, -2], [1, 0.5, -2], [-2, 0, -4], [0, 0, -4], [0, 0, 0]]


def test_cropping_a_frame_moves_no_point():
    depth = np.random.default_rng(0).uniform(1, 5, FRAME_SHAPE).astype(np.float32)
    assert depth[CROP].shape == CROP_SHAPE
    np.testing.assert_allclose(CROPPED_CAMERA.back_project(depth[CROP]), NYU_CAMERA.back_project(depth)[CROP])


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({}, "either a cloud or a depth map"),
        ({"cloud": np.zeros((4, 3)), "depth": np.ones((2, 2))}, "either a cloud or a depth map"),
        ({"cloud": np.zeros((3, 4))}, r"not \(N, 3\)"),
        ({"depth": np.ones(4), "intrinsics": CAMERA}, r"not \(H, W\)"),
        ({"depth": np.ones((2, 2))}, "intrinsics"),
        ({"cloud": np.zeros((4, 3)), "labels": np.zeros(3)}, "labels"),
        ({"cloud": np.zeros((4, 3)), "colors": np.zeros((4, 4))}, "colours"),
    ],
)
def test_an_inconsistent_sample_is_refused(fields, cause):
    with pytest.raises(InputError, match=cause):
        Sample(name="odd", **fields)


@pytest.mark.parametrize("camera", [(0, 1, 0, 0), (1, -1, 0, 0), (1, 1, np.nan, 0)])
def test_an_impossible_camera_is_refused(camera):
    with pytest.raises(InputError, match="focal"):
        Intrinsics(*camera)


def test_labels_have_their_standard_numbers():
    assert [c.first for c in SHAPENET.categories] == [0, 4, 6, 8, 12, 16, 19, 22, 24, 28, 30, 36, 38, 41, 44, 47]
    assert [part for category in SHAPENET.categories for part in category.parts] == list(range(50))
    assert len(set(SHAPENET.classes)) == 50 and len(set(NYUV2.classes)) == 40
    assert [NYUV2.classes.index(name) for name in ("wall", "floor", "ceiling", "other prop")] == [0, 1, 21, 39]


def test_categories_are_found_in_any_letter_case():
    assert SHAPENET.category("ChAiR").name == "chair"
    with pytest.raises(InputError, match=r"'sofa'.*airplane, bag.*table"):
        SHAPENET.category("sofa")
    with pytest.raises(InputError, match="have none"):
        NYUV2.category("chair")


def test_a_taxonomy_survives_json_and_is_checked():
    assert Taxonomy.model_validate_json(SHAPENET.model_dump_json()) == SHAPENET
    with pytest.raises(ValueError, match="go past"):
        Taxonomy(classes=("a",), categories=(Category(name="c", first=0, count=2),))


def test_a_split_is_a_sequence_and_a_slice_of_it_is_incomplete():
    names = tuple("abcde")
    split = Split(
        names=names,
        categories=(None,) * 5,
        complete=True,
        load=lambda row: Sample(name=names[row], cloud=np.zeros((1, 3))),
    )
    assert [sample.name for sample in split] == list(names)
    assert (split[-1].name, split[np.int64(1)].name) == ("e", "b")
    assert [sample.name for sample in split[1::2]] == list(split[1::2].names) == ["b", "d"]
    assert split[:99].complete and not split[:4].complete
    with pytest.raises(IndexError):
        split[5]
