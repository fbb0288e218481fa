"""ShapeNet Part, in its three layouts: `benchmark_v0`, `benchmark_v0_normal` and that of the ICCV 2017 competition."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from sscn.data.dataset import SPLITS
from sscn.data.files import Place, children, find_folder, open_folder, read_bytes, reading
from sscn.data.official_files import read_integers, read_numbers, whole_numbers
from sscn.data.sample import Sample
from sscn.data.source import Source, without_overlaps
from sscn.data.taxonomy import SHAPENET, Category
from sscn.errors import InputError

CATEGORY_OF_SYNSET = {
    "02691156": "airplane",
    "02773838": "bag",
    "02954340": "cap",
    "02958343": "car",
    "03001627": "chair",
    "03261776": "earphone",
    "03467517": "guitar",
    "03624134": "knife",
    "03636649": "lamp",
    "03642806": "laptop",
    "03790512": "motorbike",
    "03797390": "mug",
    "03948459": "pistol",
    "04099429": "rocket",
    "04225987": "skateboard",
    "04379243": "table",
}
OFFICIAL_SIZES = {"train": 12_105, "val": 1_867, "test": 2_874}  # without the overlaps
_LISTED_SIZES = {"train": 12_137, "val": 1_870, "test": 2_874}  # with them
_LISTS = "train_test_split"

_Readers = dict[str, list[Callable[[], Sample]]]


def shapenet_source(path: Path) -> Source:
    root = find_folder(path, (_LISTS, "train_data", "train_data.zip"))
    sizes: list[Mapping[str, int]] = [OFFICIAL_SIZES]
    if (root / _LISTS).exists():
        readers = _benchmark(root)
    else:
        readers = _competition(root)
        sizes.append(_LISTED_SIZES)  # its shapes are renumbered, so the overlaps may not show
    complete = [split for split, shapes in readers.items() if any(len(shapes) == size[split] for size in sizes)]
    return Source(title="ShapeNet Part", taxonomy=SHAPENET, kind="shapes", readers=readers, complete=complete)


def _benchmark(root: Place) -> _Readers:
    listed = {split: _read_list(root / _LISTS / f"shuffled_{split}_file_list.json") for split in SPLITS}
    kept = without_overlaps(listed, root / _LISTS)
    in_two_files = any((root / synset / "points").exists() for synset in CATEGORY_OF_SYNSET)

    if not in_two_files and not any(file.suffix == ".txt" for file in children(root / kept["train"][0][0])):
        raise InputError(f"{root}: no <synset>/points folders, and no <synset>/<id>.txt files")

    def read(synset: str, shape: str) -> Sample:
        folder = root / synset
        if in_two_files:
            return _read_pair(synset, folder / "points" / f"{shape}.pts", folder / "points_label" / f"{shape}.seg")
        return _read_with_normals(synset, folder / f"{shape}.txt")

    return {split: [partial(read, *shape) for shape in shapes] for split, shapes in kept.items()}


def _read_list(path: Place) -> list[tuple[str, str]]:
    with reading(path):
        try:
            entries = json.loads(read_bytes(path))
        except json.JSONDecodeError as error:
            raise InputError(f"not valid JSON: {error}") from error
        if not isinstance(entries, list):
            raise InputError('expected a list of "shape_data/<synset>/<id>"')
        return [_parse_entry(entry) for entry in entries]


def _parse_entry(entry: object) -> tuple[str, str]:
    match str(entry).strip().split("/"):
        case [_, synset, shape] if synset in CATEGORY_OF_SYNSET and shape:
            return synset, shape
    raise InputError(f'{entry!r} is not "shape_data/<synset>/<id>" with one of the 16 synsets')


@dataclass(frozen=True)
class _Numbered:
    """A shape of the competition. Its number does not tell whether another split has it too, but its points do."""

    synset: str
    first_points: bytes
    points_file: Place = field(compare=False)
    labels_file: Place = field(compare=False)


def _competition(root: Place) -> _Readers:
    listed = {}
    for split in SPLITS:
        data, labels = (_unpacked_or_zipped(root, f"{split}_{part}") for part in ("data", "label"))
        shapes = [
            _Numbered(synset, _start_of(file), file, labels / synset / f"{file.stem}.seg")
            for synset in CATEGORY_OF_SYNSET
            for file in children(data / synset)
            if file.suffix == ".pts"
        ]
        if shapes and (labels.exists() or split != "test"):  # the test labels came out after the competition
            listed[split] = shapes
    if "train" not in listed:
        raise InputError(f"{root}: no train_data/<synset>/<number>.pts files")
    return {
        split: [partial(_read_pair, shape.synset, shape.points_file, shape.labels_file) for shape in shapes]
        for split, shapes in without_overlaps(listed, root).items()
    }


def _unpacked_or_zipped(root: Place, name: str) -> Place:
    """The competition gave out each of its six folders as a zip."""
    archive = root / f"{name}.zip"
    if isinstance(archive, Path) and archive.exists() and not (root / name).exists():
        return open_folder(archive) / name
    return root / name


def _start_of(path: Place) -> bytes:
    with reading(path), path.open("rb") as file:
        return file.read(1000)


def _read_pair(synset: str, points_file: Place, labels_file: Place) -> Sample:
    category = SHAPENET.category(CATEGORY_OF_SYNSET[synset])
    cloud = read_numbers(points_file, 3)
    parts = read_integers(labels_file, range(1, category.count + 1), f"{category.name} label")
    if len(parts) != len(cloud):
        raise InputError(f"{labels_file}: {len(parts)} labels for the {len(cloud)} points of {points_file}")
    return _shape(category, points_file, cloud, parts - 1 + category.first)


def _read_with_normals(synset: str, path: Place) -> Sample:
    """The normals are left out: estimated ones are the same in every layout, and users' files have none."""
    category = SHAPENET.category(CATEGORY_OF_SYNSET[synset])
    table = read_numbers(path, 7, wanted=(0, 1, 2, 6))
    labels = whole_numbers(table[:, 3], category.parts, f"{category.name} label", path)
    return _shape(category, path, table[:, :3], labels)


def _shape(category: Category, path: Place, cloud: np.ndarray, labels: np.ndarray) -> Sample:
    name = f"{category.name}-{path.stem}"
    return Sample(name=name, cloud=cloud, labels=labels.astype(np.int16), category=category.name)
