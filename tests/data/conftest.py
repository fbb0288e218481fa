"""Tiny copies of the data sets, made up from a seed."""

import json

import numpy as np
import pytest
from PIL import Image

CHAIR, MUG = "03001627", "03797390"


@pytest.fixture(autouse=True)
def no_real_hosts(monkeypatch):
    """An address without a protocol takes their place, so that a test that forgets its own server opens no socket."""
    monkeypatch.setenv("SSCN_MIRRORS", "nowhere")


@pytest.fixture
def shapenet(tmp_path):
    """Chairs a, b and c and mug d. The lists overlap, as the official ones do."""
    root = tmp_path / "download" / "parts"
    shapes = {"a": CHAIR, "b": CHAIR, "c": CHAIR, "d": MUG}
    for number, (shape, synset) in enumerate(shapes.items()):
        for folder, suffix, text in (
            ("points", "pts", f"0.5 -0.25 {number}\n1e-1 2 3\n-4 5.5 6\n"),
            ("points_label", "seg", "2\n1\n2\n"),
        ):
            (root / synset / folder).mkdir(parents=True, exist_ok=True)
            (root / synset / folder / f"{shape}.{suffix}").write_text(text)
    (root / "train_test_split").mkdir()
    for split, listed in {"train": "dabca", "val": "bc", "test": "c"}.items():
        entries = [f"shape_data/{shapes[shape]}/{shape}" for shape in listed]
        (root / "train_test_split" / f"shuffled_{split}_file_list.json").write_text(json.dumps(entries))
    return root


@pytest.fixture
def nyuv2(tmp_path):
    """Frames 3 (train), 19 (val) and 1 (test). Depth and labels tell a pixel's place in the full frame."""
    root = tmp_path / "download" / "frames"
    rows, columns = np.mgrid[:480, :640]
    for folder in ("rgb", "depth", "label40"):
        (root / folder).mkdir(parents=True)
    for frame in (1, 3, 19):
        Image.new("RGB", (640, 480), (200, 100, 10 * frame)).save(root / "rgb" / f"{frame:04}.jpg")
        Image.fromarray((100 * rows + columns + frame).astype(np.uint16)).save(root / "depth" / f"{frame:04}.png")
        Image.fromarray((columns % 41).astype(np.uint8)).save(root / "label40" / f"{frame:04}.png")
    (root / "train.txt").write_text("0003\n0019\n")
    (root / "test.txt").write_text("0001\n")
    return root
