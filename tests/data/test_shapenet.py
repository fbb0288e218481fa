import json
import shutil

import numpy as np
import pytest

from sscn.data.catalog import add_dataset
from sscn.data.dataset import SPLITS
from sscn.data.shapenet import CATEGORY_OF_SYNSET
from sscn.errors import InputError

POINTS, LABELS = "03001627/points/a.pts", "03001627/points_label/a.seg"
LIST = "train_test_split/shuffled_val_file_list.json"


def test_shapes_keep_their_points_and_get_global_labels(shapenet):
    mug, chair = add_dataset("shapenet", shapenet).split("train")
    np.testing.assert_array_equal(chair.points, np.float32([[0.5, -0.25, 0], [0.1, 2, 3], [-4, 5.5, 6]]))
    assert (chair.labels.tolist(), mug.labels.tolist()) == ([13, 12, 13], [37, 36, 37])
    assert (chair.category, chair.labels.dtype, chair.generated) == ("chair", np.int16, False)


def test_overlaps_leave_train_first_and_test_never(shapenet):
    dataset = add_dataset("shapenet", shapenet.parent)
    assert [dataset.split(name).names for name in SPLITS] == [("mug-d", "chair-a"), ("chair-b",), ("chair-c",)]
    assert dataset.split("train").categories == ("mug", "chair")


def test_only_a_split_of_the_official_size_is_complete(shapenet, monkeypatch):
    monkeypatch.setattr("sscn.data.shapenet.OFFICIAL_SIZES", {"train": 3, "val": 1, "test": 1})
    assert [split.complete for split in add_dataset("shapenet", shapenet).splits.values()] == [False, True, True]


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: "\n" + text.replace("\n", "\n \n"),
        lambda text: text.replace(" ", "\t").replace("\n", " \n"),
        lambda text: text.replace("1e-1", "1E-1").replace("2\n", "2.0\n").rstrip(),
    ],
)
def test_files_saved_another_way_give_the_same_data(shapenet, resave):
    clean = add_dataset("shapenet", shapenet).fingerprint
    for name in (POINTS, LABELS, LIST):
        (shapenet / name).write_bytes(resave((shapenet / name).read_text()).encode())
    assert add_dataset("shapenet", shapenet).fingerprint == clean


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (POINTS, None, "missing"),
        (POINTS, b"", "empty"),
        (POINTS, b" \n\n", "empty"),
        (POINTS, b"1 2 3\n4 5 6\n7 8", "line 3 is '7 8'"),
        (POINTS, b"1 2 3\n\n4 nan 6\n7 8 9", "line 3 is '4 nan 6'"),
        (POINTS, b"1 2 3\n4 inf 6\n7 8 9", "line 2"),
        (POINTS, b"1 2 3\n4 1e60 6\n7 8 9", "too large"),
        (POINTS, b"1 2 3 0\n4 5 6 0\n7 8 9 0", "expected 3 finite numbers"),
        (POINTS, b"1,5 2 3\n4 5 6\n7 8 9", "line 1"),
        (POINTS, "1 2 3\n".encode("utf-16"), "not UTF-8"),
        (LABELS, b"1\n2\n", "2 labels for the 3 points"),
        (LABELS, b"1\n5\n2\n", "chair label 5 is out of range"),
        (LABELS, b"1\n0\n2\n", "label 0 is out of range"),
        (LABELS, b"1\n1.5\n2\n", "whole numbers from 1 to 4"),
        (LIST, None, "missing"),
        (LIST, b'["shape_data/030', "not valid JSON"),
        (LIST, b"{}", "expected a list"),
        (LIST, b'["shape_data/12345678/a"]', "16 synsets"),
    ],
)
@pytest.mark.filterwarnings("ignore:overflow encountered")
def test_a_bad_file_is_named_with_the_cause(shapenet, name, content, cause):
    (shapenet / name).unlink()
    if content is not None:
        (shapenet / name).write_bytes(content)
    with pytest.raises(InputError, match=cause) as raised:
        add_dataset("shapenet", shapenet)
    assert str(raised.value).startswith(f"{shapenet / name}: ")


def test_an_empty_split_is_refused(shapenet):
    (shapenet / LIST).write_text("[]")
    with pytest.raises(InputError, match="no samples for the val split"):
        add_dataset("shapenet", shapenet)


def test_a_wrong_path_says_what_is_wrong(shapenet):
    shutil.copytree(shapenet, shapenet.with_name("copy"))
    for folder in list(shapenet.glob("*/points")):
        shutil.rmtree(folder)
    for path, cause in [
        (shapenet / "nowhere", "no such folder"),
        (shapenet / LABELS, "not a file"),
        (shapenet / "03001627", "no train_test_split"),
        (shapenet.parent, r"several folders.*\(copy, parts\)"),
        (shapenet, "no <synset>/points"),
    ]:
        with pytest.raises(InputError, match=cause):
            add_dataset("shapenet", path)


def test_real_shapes_equal_their_files(real_data):
    root = real_data / "shapenetcore_partanno_segmentation_benchmark_v0"
    dataset = add_dataset("shapenet", real_data)
    rows = (line.split() for line in (root / "synsetoffset2category.txt").read_text().splitlines())
    assert {synset: name.lower() for name, synset in rows} == CATEGORY_OF_SYNSET
    names = [name for split in dataset.splits.values() for name in split.names]
    assert len(names) == len(set(names)) and all(dataset.splits.values())
    listed = json.loads((root / "train_test_split/shuffled_test_file_list.json").read_text())
    assert len(dataset.split("test")) == len(listed)
    for entry, sample in zip(listed[:20], dataset.split("test"), strict=False):
        _, synset, shape = entry.split("/")
        first = dataset.taxonomy.category(sample.category).first
        np.testing.assert_allclose(sample.points, np.loadtxt(root / synset / "points" / f"{shape}.pts"), atol=1e-7)
        assert (sample.labels - first + 1 == np.loadtxt(root / synset / "points_label" / f"{shape}.seg")).all()
