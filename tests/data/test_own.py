"""Folders of generated scans, with labels in the forms that users have."""

import json
import shutil

import numpy as np
import pandas
import pytest
from typer.testing import CliRunner

from sscn.cli.data import app
from sscn.data.axes import UP_AXES, upright
from sscn.data.catalog import add_dataset, available_datasets, open_dataset
from sscn.data.own import geometry
from sscn.data.own.options import ImportOptions
from sscn.errors import InputError
from sscn.inference.orientation import upright_rotations
from tests.data.town import town, write_las

NAMES = {2: "ground", 5: "tree", 6: "roof", 7: "noise"}
SCANS = [town(seed, side=12, density=4) for seed in range(4)]


def write_csv(path, points, **fields):
    pandas.DataFrame(dict(zip("xyz", points.T, strict=True)) | fields).to_csv(path.with_suffix(".csv"), index=False)


def las(path, points, codes):
    write_las(path.with_suffix(".las"), points, codes)


@pytest.fixture
def folder(tmp_path):
    def make(write=las, names="abcd"):
        for name, scan in zip(names, SCANS, strict=False):
            (path := tmp_path / "scans" / name).parent.mkdir(parents=True, exist_ok=True)
            write(path, *scan)
        return tmp_path / "scans"

    return make


def add(path, **options):
    return add_dataset("town", path, options=ImportOptions(**options))


def samples(dataset):
    return {sample.name: sample for split in dataset.splits.values() for sample in split}


def first(dataset):
    return next(sample for name, sample in samples(dataset).items() if name.startswith("a."))


def beside(name, save):
    def write(path, points, codes):
        np.save(path, points)
        (target := path.parent / name.format(path.name)).parent.mkdir(exist_ok=True)
        save(target, codes)

    return write


def as_lines(path, codes):
    np.savetxt(path, codes, "%d")


@pytest.mark.parametrize(
    "write",
    [
        las,
        lambda path, points, codes: write_csv(path, points, intensity=codes * 3, Scalar_Label=codes * 1.0),
        lambda path, points, codes: np.savetxt(path.with_suffix(".xyz"), np.c_[points, points[:, 2] % 1, codes]),
        lambda path, points, codes: np.savez(path, points=points, labels=codes),
        beside("{}.labels", as_lines),
        beside("{}_labels.csv", lambda path, codes: path.write_text("\r\n".join(["\ufeffClass", *map(str, codes)]))),
        beside("labels/{}.npy", np.save),
        beside("labels/{}.label", lambda path, codes: (codes + (9 << 16)).astype("<u4").tofile(path)),
    ],
)
def test_codes_become_classes_wherever_they_are(folder, write):
    dataset, (points, codes) = add(folder(write), ignore="7"), SCANS[0]
    assert (dataset.kind, dataset.taxonomy.codes, len(samples(dataset))) == ("scans", (2, 5, 6), 4)
    scan = first(dataset)
    np.testing.assert_array_equal(dataset.taxonomy.coded(scan.labels), np.where(codes == 7, -1, codes))
    # Upright, and exact to a hundredth of a millimetre at five million metres.
    np.testing.assert_allclose(scan.points - scan.points[0], (points - points[0])[:, [0, 2, 1]] * [1, 1, -1], atol=1e-5)


def test_names_as_labels_are_one_class_in_any_case(folder):
    def write(path, points, codes):
        words = [NAMES[code].title() if at % 2 else NAMES[code] for at, code in enumerate(codes)]
        write_csv(path, points, label=[*words[:-1], ""])

    dataset = add(folder(write), ignore="NOISE", classes="roof,tree")
    assert [name.lower() for name in dataset.taxonomy.classes] == ["roof", "tree", "ground"]
    expected = [{6: 0, 5: 1, 2: 2, 7: -1}[code] for code in SCANS[0][1][:-1]]
    assert first(dataset).labels.tolist() == [*expected, -1]


@pytest.mark.parametrize(
    ("options", "classes", "codes"),
    [
        ({}, "ground,high vegetation,building,low noise", (2, 5, 6, 7)),
        ({"classes": "soil, tree, roof", "ignore": "7"}, "soil,tree,roof", (2, 5, 6)),
        ({"classes": "soil,tree,roof,noise", "ignore": "noise"}, "soil,tree,roof", (2, 5, 6)),
        ({"classes": "6=object,5=Object,2=soil"}, "soil,Object,class 7", (2, 5, 7)),
    ],
)
def test_classes_are_named_merged_and_ignored(folder, options, classes, codes):
    dataset = add(folder(), **options)
    assert (",".join(dataset.taxonomy.classes), dataset.taxonomy.codes) == (classes, codes)
    labels = np.concatenate([sample.labels for sample in samples(dataset).values()])
    assert np.sum([*dataset.survey.class_points.values()], axis=0).tolist() == np.bincount(labels[labels >= 0]).tolist()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("classes.txt", "bare soil\ntree\nroof\n"),
        ("classes.txt", "# ours\n2 bare soil 90 60 0\n5 tree 0 99 0\n6: roof"),
        ("classes.csv", '\ufeffOur classes;;\r\nName;Code;Colour\r\n"bare soil";2;red\r\ntree;5;\r\nroof;6;\r\n;;\r\n'),
        ("classes.json", json.dumps({"2": "bare soil", "5": "tree", "6": "roof"})),
    ],
)
def test_a_file_of_class_names_is_found_and_is_no_scan(folder, name, text):
    ((root := folder()) / name).write_text(text, encoding="utf-8")
    (root / "README.txt").write_text("Flown in May")
    assert add(root, ignore="7").taxonomy.classes == ("bare soil", "tree", "roof")


def test_a_seeded_split_is_by_file_and_repeats(folder):
    def split(**options):
        return {name: part.names for name, part in add(folder(), **options).splits.items()}

    assert [len(names) for names in split().values()] == [2, 1, 1]
    assert split() == split() != split(seed=1)
    assert {name: len(names) for name, names in split(split="50/50").items()} == {"train": 2, "val": 2}


def test_subfolders_or_lists_decide_the_split_and_a_copy_never_stays_in_train(folder):
    root = folder(names=["Train/a", "Train/b", "validation/c", "spare/d"])
    shutil.copy(root / "validation/c.las", root / "Train/copy.las")
    dataset = add(root)
    assert [split.names for split in dataset.splits.values()] == [("Train/a.las", "Train/b.las"), ("validation/c.las",)]
    assert "spare/d.las" in str(dataset.survey.notes) and "same points" in str(dataset.survey.notes)
    (root / "train.txt").write_text("a\r\nb.las\r\nspare\\d\r\n")
    (root / "test.txt").write_text("c\n")
    splits = add(root).splits
    assert [len(split) for split in splits.values()] == [2, 1, 1] and splits["test"].names == ("validation/c.las",)


def test_axis_units_colours_and_invalid_points(folder):
    def write(path, points, codes):
        millimetres = points[:, [0, 2, 1]] * [1000, 1000, -1000]
        write_csv(path, np.r_[millimetres, [[np.nan] * 3]], label=[*codes, 2], red=200, green=[*codes, 0], blue=9)

    expected = first(add(root := folder()))
    shutil.rmtree(root)
    assert "--up y" in str(add(folder(write)).survey.notes)
    dataset = add(root, up="Y", units="mm")
    np.testing.assert_allclose(first(dataset).points, expected.points, atol=1e-5)
    assert first(dataset).colors.tolist() == [[200, code, 9] for code in SCANS[0][1]]
    assert (dataset.survey.scans[0].dropped, dataset.survey.units, expected.colors) == (1, "mm", None)


@pytest.mark.parametrize("up", UP_AXES)
def test_import_and_prediction_stand_a_scan_up_alike(up):
    np.testing.assert_array_equal(upright(np.eye(3), up).T, upright_rotations(up)[0])


def test_a_large_scan_is_cut_into_columns_that_lose_no_point(folder, monkeypatch):
    monkeypatch.setattr(geometry, "PART_POINTS", 200)
    dataset = add(folder())
    parts = list(dataset.split("val"))
    assert [len(part) for part in parts] == [192] * 3 and len({part.name.split()[0] for part in parts}) == 1
    assert np.bincount(np.concatenate([part.labels for part in parts])).tolist() == dataset.survey.class_points["val"]
    assert all(np.ptp(part.points, axis=0)[::2].prod() < 60 for part in parts)


def test_the_voxel_size_follows_the_density_and_not_repeats_or_strays():
    plane = np.random.default_rng(0).random((10_000, 3)) * [10, 0, 10]
    assert geometry.suggested_voxel_size(plane) == 0.15 and geometry.suggested_voxel_size(plane * 10) == 1.5
    assert geometry.suggested_voxel_size(np.r_[plane, plane, [[5e6] * 3]]) == 0.15


@pytest.mark.parametrize(
    ("write", "options", "cause"),
    [
        (lambda path, points, codes: write_csv(path, points, level=codes), {}, r"a\.csv: found no labels.*level"),
        (lambda path, points, codes: write_csv(path, points, label=codes, category=codes), {}, "label or category"),
        (lambda path, points, codes: write_csv(path, points, label=codes / 4), {}, r"a\.csv: the label 1\.75 is no"),
        (lambda path, points, codes: write_csv(path, points, label=codes * 0), {}, "two classes or more"),
        (lambda path, points, codes: write_csv(path, points, label=["?", *codes[1:]]), {}, "mix names and numbers"),
        (beside("{}.labels", lambda path, codes: as_lines(path, codes[1:])), {}, r"a\.labels: 575 labels for the 576"),
        (beside("{}.labels", lambda path, codes: as_lines(path, np.c_[codes, codes])), {}, "one label a line"),
        (lambda path, points, codes: las(path, *SCANS[0]), {}, "a labelled scan each"),
        (lambda path, points, codes: path.touch(), {}, "no scans here"),
        (las, {"label_field": "klass"}, "no field 'klass'; its fields are intensity"),
        (las, {"classes": "soil,tree"}, "2 class names for the 4 labels 2, 5, 6, 7"),
        (las, {"classes": "soil=2,tree=5"}, "as in 2=ground"),
        (las, {"classes": "names.txt"}, "names.txt: the file is missing"),
        (las, {"split": "100"}, "--split takes"),
        (las, {"up": "north"}, "up axis"),
        (las, {"units": "yards"}, "units are"),
    ],
)
def test_what_cannot_be_meant_is_refused_with_its_cause(folder, write, options, cause):
    with pytest.raises(InputError, match=cause):
        add(folder(write), **options)
    assert "town" not in [dataset.name for dataset in available_datasets()]


@pytest.mark.parametrize("name", ["../up", "2024", "true", "", "a b"])
def test_a_name_that_is_no_plain_word_is_refused(folder, name, sscn_home):
    with pytest.raises(InputError, match="name is a letter"):
        add_dataset(name, folder())
    assert not sscn_home.exists()


def test_the_commands_add_report_list_and_remove(folder):
    def run(*arguments, **options):
        return CliRunner().invoke(app, list(map(str, arguments)), **options)

    root = folder()
    added = run("add", "Town", root, "--ignore", "7", "--ignore", "255").stdout
    assert all(text in added for text in ("2,304 points, 12 of them", "building", "square metre", "ignored label 255"))
    assert "Suggested voxel size: 1 m" in run("show", "town").stdout and "town" in run("list").stdout
    assert json.loads(run("show", "town", "--json").stdout)["taxonomy"]["codes"] == [2, 5, 6]
    assert run("remove", "town", input="n\n").exit_code == 1 and open_dataset("town")
    assert run("remove", "town", "--yes").exit_code == 0 and "town" not in run("list").stdout
    assert len(list(root.iterdir())) == 4
    assert "built in" in str(run("remove", "generated-rooms", "--yes").exception)
