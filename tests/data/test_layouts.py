"""The same data gives the same samples, whatever its layout."""

import shutil
import zipfile

import h5py
import numpy as np
import pytest
from PIL import Image
from scipy.io import loadmat, savemat

from sscn.data.catalog import add_dataset
from sscn.data.nyuv2 import MAT_FILE
from sscn.data.nyuv2_facts import CLASS_OF_RAW, TEST_FRAMES
from sscn.data.shapenet import CATEGORY_OF_SYNSET
from sscn.data.taxonomy import SHAPENET
from sscn.errors import InputError
from tests.data.conftest import CHAIR, MUG


def zipped(folder):
    return shutil.make_archive(folder, "zip", folder.parent, folder.name)


def names(dataset):
    return {name: split.names for name, split in dataset.splits.items()}


def content(dataset):
    return [[(s.category, s.points.tolist(), s.labels.tolist()) for s in split] for split in dataset.splits.values()]


@pytest.fixture
def with_normals(shapenet, tmp_path):
    root = tmp_path / "normal" / "parts"
    shutil.copytree(shapenet / "train_test_split", root / "train_test_split")
    for file in shapenet.glob("*/points/*.pts"):
        synset, points = file.parts[-3], np.loadtxt(file)
        parts = np.loadtxt(shapenet / synset / "points_label" / f"{file.stem}.seg")
        labels = parts - 1 + SHAPENET.category(CATEGORY_OF_SYNSET[synset]).first
        (root / synset).mkdir(exist_ok=True)
        np.savetxt(root / synset / f"{file.stem}.txt", np.c_[points, points * np.nan, labels], "%.6f")
    return root


@pytest.fixture
def competition(shapenet, tmp_path):
    root = tmp_path / "iccv" / "parts"
    listed = [("train", "a"), ("train", "d"), ("train", "c"), ("val", "b"), ("test", "c")]
    for number, (split, shape) in enumerate(listed):
        synset = MUG if shape == "d" else CHAIR
        for source, target, suffix in (("points", "data", "pts"), ("points_label", "label", "seg")):
            (folder := root / f"{split}_{target}" / synset).mkdir(parents=True, exist_ok=True)
            shutil.copy(shapenet / synset / source / f"{shape}.{suffix}", folder / f"{number:06}.{suffix}")
    return root


def test_every_form_of_the_benchmark_has_one_fingerprint(shapenet, with_normals):
    paths = [form for root in (shapenet, with_normals) for form in (root, zipped(root), root.parent)]
    assert len({add_dataset("shapenet", path).fingerprint for path in paths}) == 1


def test_the_competition_has_the_same_shapes_and_no_test_shape_in_train(shapenet, competition):
    expected = [sorted(split) for split in content(add_dataset("shapenet", shapenet))]
    for path in (competition.parent, zipped(competition)):
        assert content(add_dataset("shapenet", path)) == expected
    for folder in list(competition.iterdir()):
        zipped(folder)
        shutil.rmtree(folder)
    assert content(add_dataset("shapenet", competition)) == expected


def test_a_competition_with_only_training_shapes_holds_some_out(competition):
    for name in ("val_data", "test_label"):
        shutil.rmtree(competition / name)
    dataset = add_dataset("shapenet", competition)
    assert names(dataset) == {"train": ("chair-000002", "mug-000001"), "val": ("chair-000000",)}
    assert not dataset.split("val").complete


def test_a_label_of_another_category_is_refused(with_normals):
    (with_normals / MUG / "d.txt").write_text("0 0 0 0 1 0 12.000000\n")
    with pytest.raises(InputError, match=r"parts\.zip/parts/03797390/d\.txt: mug label 12 is out of range"):
        add_dataset("shapenet", zipped(with_normals))


@pytest.mark.parametrize(
    ("entry", "size", "cause"),
    [("../evil", 1, "outside"), ("//evil", 1, "outside"), (f"parts/{MUG}/points/d.pts", 17_000_000, "past the limit")],
)
def test_a_zip_with_a_bad_entry_is_refused_and_nothing_is_extracted(shapenet, tmp_path, entry, size, cause):
    (shapenet / MUG / "points/d.pts").unlink()
    with zipfile.ZipFile(path := zipped(shapenet), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(entry, bytes(size))
    with pytest.raises(InputError, match=cause):
        add_dataset("shapenet", path)
    assert not list(tmp_path.rglob("evil"))


def test_a_cut_or_damaged_zip_says_so(shapenet):
    whole = (path := shapenet.parent / zipped(shapenet)).read_bytes()
    start = whole.index(b"a.pts") + 5
    for spoilt in (whole[:-30], whole[:start] + bytes(8) + whole[start + 8 :]):
        path.write_bytes(spoilt)
        with pytest.raises(InputError, match="cut short or damaged"):
            add_dataset("shapenet", path)


@pytest.fixture
def mat(nyuv2, tmp_path):
    """The frames of `nyuv2` among 19, of which the others are blank and take no room."""
    (tmp_path / "official").mkdir()
    raw_of_class = np.unique(CLASS_OF_RAW, return_index=True)[1]
    with h5py.File(path := tmp_path / "official" / MAT_FILE, "w", userblock_size=512) as file:
        images = file.create_dataset("images", (19, 3, 640, 480), "u1", chunks=(1, 3, 640, 480))
        depths, labels = (
            file.create_dataset(name, (19, 640, 480), kind, chunks=(1, 640, 480))
            for name, kind in (("depths", "f4"), ("labels", "u2"))
        )
        for frame in (1, 3, 19):
            rgb, depth, label = (
                np.asarray(Image.open(next(nyuv2.glob(f"{folder}/{frame:04}.*"))))
                for folder in ("rgb", "depth", "label40")
            )
            images[frame - 1], depths[frame - 1], labels[frame - 1] = rgb.T, depth.T / 1000, raw_of_class[label].T
    savemat(path.with_name("splits.mat"), {"trainNdxs": [[3], [19]], "testNdxs": [[1], [1449]]})
    return path


def test_the_mat_file_gives_the_frames_of_the_folders_and_is_no_reencoded_copy(nyuv2, mat):
    copy = add_dataset("nyuv2", zipped(nyuv2))
    for path in (mat, mat.parent):
        official = add_dataset("nyuv2", path)
        assert (official.fingerprint, official.title) == (copy.fingerprint, "NYU Depth v2")
    assert "re-encoded" in copy.title


def test_without_lists_the_split_is_the_official_one(nyuv2, mat):
    mat.with_name("splits.mat").unlink()
    dataset = add_dataset("nyuv2", mat)
    assert [int(name) for name in names(dataset)["test"]] == [1, 2, 9, 14, 15, 16, 17, 18]
    assert not any(split.complete for split in dataset.splits.values())
    for path in (*nyuv2.glob("*.txt"), *nyuv2.glob("rgb/*")):
        if path.suffix == ".jpg":
            Image.open(path).save(path.with_suffix(".png"))
        path.unlink()
    lossless = add_dataset("nyuv2", nyuv2)
    assert names(lossless) == {"train": ("0003",), "val": ("0019",), "test": ("0001",)}
    assert lossless.title == "NYU Depth v2"


def test_a_bad_mat_file_is_named_with_the_cause(mat):
    def refused(cause, path=mat):
        with pytest.raises(InputError, match=cause):
            add_dataset("nyuv2", path)

    def spoil(change):
        shutil.copy(mat, copy := mat.with_name(f"{len(list(mat.parent.iterdir()))}.mat"))
        with h5py.File(copy, "a") as file:
            change(file)
        return copy

    refused("label 895 is out of range", spoil(lambda file: file["labels"].__setitem__((2, 0, 0), 895)))
    refused("expected metres", spoil(lambda file: file["depths"].__setitem__(2, 2500)))
    refused("'depths' is missing", spoil(lambda file: file.pop("depths")))
    refused("not a whole MATLAB 7.3 file", mat.with_name("splits.mat"))
    mat.with_name("splits.mat").write_text("<html>")
    refused(r"splits\.mat: expected trainNdxs")
    mat.write_bytes(mat.read_bytes()[:100_000])
    refused("truncated")


def test_our_split_and_classes_are_the_published_ones(real_data):
    assert set(loadmat(real_data / "nyuv2/splits.mat")["testNdxs"].ravel().tolist()) == TEST_FRAMES
    assert CLASS_OF_RAW.tolist() == [0, *loadmat(real_data / "nyuv2/classMapping40.mat")["mapClass"].ravel().tolist()]
