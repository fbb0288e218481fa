import numpy as np
import pytest

from sscn.data.catalog import open_dataset
from sscn.data.generated.datasets import CATEGORIES, REVISION
from sscn.data.generated.raycast import cast
from sscn.data.generated.rooms import make_room
from sscn.data.generated.shapes import make_shape
from sscn.data.nyuv2 import CROP_SHAPE, CROPPED_CAMERA
from sscn.data.sample import Intrinsics
from sscn.data.taxonomy import NYUV2, SHAPENET


def shapes_of(category):
    split = open_dataset("generated-shapes").split("train")
    return [split[row] for row, name in enumerate(split.categories[:160]) if name == category]


@pytest.mark.parametrize(("name", "sizes"), [("generated-shapes", [480, 64, 64]), ("generated-rooms", [48, 8, 8])])
def test_splits_are_marked_disjoint_and_made_once(name, sizes):
    dataset = open_dataset(name)
    assert dataset.generated and "Generated" in dataset.title
    assert [len(split) for split in dataset.splits.values()] == sizes
    assert len({name for split in dataset.splits.values() for name in split.names}) == sum(sizes)
    firsts = [split[0] for split in dataset.splits.values()]
    assert all(sample.generated and not sample.labels.flags.writeable for sample in firsts)
    assert len({sample.points.tobytes() for sample in firsts}) == 3
    assert open_dataset(name).split("train")[0].labels is firsts[0].labels


@pytest.mark.parametrize("category", CATEGORIES)
def test_shapes_vary_and_show_every_part_at_shapenet_s_scale(category):
    shapes = shapes_of(category)
    assert set(np.concatenate([shape.labels for shape in shapes])) == set(SHAPENET.category(category).parts)
    extents = np.array([np.ptp(shape.points, axis=0) for shape in shapes])
    np.testing.assert_allclose(np.linalg.norm(extents, axis=1), 1, atol=1e-5)
    assert extents.std(axis=0).max() > 0.01
    assert all(shape.category == category and 2500 <= len(shape) <= 2900 for shape in shapes)


@pytest.mark.parametrize(
    ("category", "axis", "lower", "higher"),
    [
        ("airplane", 0, "tail", "wing"),
        ("car", 0, "roof", "hood"),
        ("car", 1, "wheel", "roof"),
        ("chair", 0, "back", "seat"),
        ("chair", 1, "leg", "seat"),
        ("guitar", 1, "body", "head"),
        ("laptop", 0, "screen", "keyboard"),
        ("mug", 0, "body", "handle"),
        ("table", 1, "leg", "top"),
    ],
)
def test_y_is_up_and_the_front_faces_x(category, axis, lower, higher):
    for shape in shapes_of(category):
        low, high = (shape.labels == SHAPENET.classes.index(f"{category} {part}") for part in (lower, higher))
        assert shape.points[low, axis].mean() < shape.points[high, axis].mean()


def test_a_seed_gives_the_same_sample():
    for make in (lambda rng: make_shape("shape", "chair", rng), lambda rng: make_room("room", rng)):
        first, second = make(np.random.default_rng(5)), make(np.random.default_rng(5))
        assert (first.points == second.points).all() and (first.labels == second.labels).all()


def test_samples_change_only_with_the_revision():
    """If a generator was changed on purpose, raise REVISION and update these figures."""
    shapes, rooms = open_dataset("generated-shapes").split("val")[:8], open_dataset("generated-rooms").split("val")[:2]
    assert REVISION == 1
    assert sum(np.abs(shape.points).mean() for shape in shapes) == pytest.approx(1.10266, abs=1e-4)
    assert sum(room.depth.mean() + room.labels.mean() for room in rooms) == pytest.approx(15.783, abs=1e-2)


def test_rooms_are_nyu_frames_with_a_flat_floor_below_the_camera():
    seen = set()
    for room in open_dataset("generated-rooms").split("val"):
        assert (room.depth.shape, room.intrinsics, room.colors.dtype) == (CROP_SHAPE, CROPPED_CAMERA, np.uint8)
        assert room.depth.min() > 0.5 and room.depth.max() < 10
        floor = room.points[room.labels == NYUV2.classes.index("floor")][::20]
        _, spread, directions = np.linalg.svd(floor - floor.mean(axis=0), full_matrices=False)
        assert spread[2] / np.sqrt(len(floor)) < 0.01 and abs(directions[2, 1]) > 0.95 and floor[:, 1].max() < 0
        seen |= {NYUV2.classes[label] for label in np.unique(room.labels)}
    assert seen >= {"wall", "floor", "ceiling", "bed", "table", "chair", "cabinet", "picture", "window"}


def test_a_ray_stops_at_the_nearest_box():
    near, wall = np.array([[-0.5, -0.5, -3], [0.5, 0.5, -2]]), np.array([[-9, -9, -6], [9, 9, -5]])
    behind = np.array([[-9, -9, 1], [9, 9, 2]])
    depth, seen, axis = cast([near, wall, behind], np.zeros(3), np.eye(3), Intrinsics(2, 2, 1, 1), (3, 3))
    assert depth.tolist() == [[5, 5, 5], [5, 2, 5], [5, 5, 5]]
    assert seen.tolist() == [[1, 1, 1], [1, 0, 1], [1, 1, 1]] and (axis == 2).all()
