import json

import numpy as np
import pytest
from PIL import Image
from scipy.io import loadmat

from sscn.data.catalog import add_dataset
from sscn.data.dataset import SPLITS
from sscn.data.nyuv2 import CROP, NYU_CAMERA, OFFICIAL_SIZES, VALIDATION_FRAMES
from sscn.data.sample import Intrinsics
from sscn.data.taxonomy import NYUV2
from sscn.errors import InputError


def test_frames_are_cropped_and_in_metres(nyuv2):
    dataset = add_dataset("nyuv2", nyuv2.parent)
    assert [dataset.split(name).names for name in SPLITS] == [("0003",), ("0019",), ("0001",)]
    frame = dataset.split("train")[0]
    assert (frame.depth.shape, frame.depth.dtype, frame.labels.dtype) == ((425, 560), np.float32, np.int16)
    assert frame.depth[[0, -1], [0, -1]].tolist() == pytest.approx([4.543, 47.502])
    assert frame.labels[:3].tolist() == [39, -1, 0]
    np.testing.assert_allclose(frame.colors, np.broadcast_to([200, 100, 30], (len(frame), 3)), atol=2)
    assert (frame.intrinsics.cx, frame.intrinsics.cy) == (NYU_CAMERA.cx - 40, NYU_CAMERA.cy - 45)


def test_a_list_saved_by_a_spreadsheet_gives_the_same_data(nyuv2):
    clean = add_dataset("nyuv2", nyuv2).fingerprint
    (nyuv2 / "train.txt").write_bytes("\ufeff3\r\n\r\n19\t\r\n".encode())
    assert add_dataset("nyuv2", nyuv2).fingerprint == clean


@pytest.mark.parametrize(
    ("name", "spoil", "cause"),
    [
        ("rgb/0003.jpg", lambda path: path.unlink(), "missing"),
        ("rgb/0003.jpg", lambda path: path.write_bytes(b""), "empty"),
        ("rgb/0003.jpg", lambda path: path.write_text("<html>"), "not an image"),
        ("rgb/0003.jpg", lambda path: path.write_bytes(path.read_bytes()[:2000]), "truncated"),
        ("rgb/0003.jpg", Image.new("RGB", (320, 240)).save, "320 x 240, expected 640 x 480"),
        ("depth/0003.png", lambda path: path.write_bytes(path.read_bytes()[:500]), "truncated"),
        ("depth/0003.png", Image.new("L", (640, 480)).save, "expected 16-bit"),
        ("label40/0003.png", Image.new("RGB", (640, 480)).save, "one channel"),
        ("label40/0003.png", Image.new("L", (640, 480), 41).save, "label 41 is out of range"),
        ("train.txt", lambda path: path.write_text("0\n18\n"), "frame 0 is out of range"),
        ("test.txt", lambda path: path.write_text("0001.png\n"), "line 1"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(nyuv2, name, spoil, cause):
    spoil(nyuv2 / name)
    with pytest.raises(InputError, match=cause) as raised:
        add_dataset("nyuv2", nyuv2)
    assert str(raised.value).startswith(f"{nyuv2 / name}: ")


def test_validation_is_every_tenth_run_of_the_official_training_frames(real_data):
    official = loadmat(real_data / "nyuv2/splits.mat")
    train = official["trainNdxs"].ravel().astype(int)
    runs = np.split(train, np.flatnonzero(np.diff(train) != 1) + 1)
    assert set(np.concatenate(runs[2::10])) == VALIDATION_FRAMES
    sizes = [len(train) - len(VALIDATION_FRAMES), len(VALIDATION_FRAMES), official["testNdxs"].size]
    assert sizes == list(OFFICIAL_SIZES.values())


def test_classes_and_camera_are_the_published_ones(real_data):
    names = json.loads((real_data / "nyuv2/classes.json").read_text())["names40"]
    respelled = [name.replace("refridgerator", "refrigerator").replace("other", "other ") for name in names]
    assert tuple(respelled) == NYUV2.classes
    camera = json.loads((real_data / "nyuv2/intrinsics.json").read_text())
    assert Intrinsics(*(camera[key] for key in ("fx", "fy", "cx", "cy"))) == NYU_CAMERA


def test_real_frames_equal_their_files(real_data):
    for split in add_dataset("nyuv2", real_data).splits.values():
        frame = split[-1]
        colors, depth, labels = (
            np.asarray(Image.open(real_data / "nyuv2" / pattern.format(frame.name)))[CROP]
            for pattern in ("rgb/{}.jpg", "depth/{}.png", "label40/{}.png")
        )
        np.testing.assert_array_equal(frame.colors, colors.reshape(-1, 3))
        np.testing.assert_allclose(frame.depth, depth / 1000, rtol=1e-6)
        np.testing.assert_array_equal(frame.labels + 1, labels.ravel())
