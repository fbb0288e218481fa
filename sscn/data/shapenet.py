"""ShapeNet Part, in the layout of `shapenetcore_partanno_segmentation_benchmark_v0`."""

import json
from functools import partial
from pathlib import Path

import numpy as np

from sscn.data.dataset import SPLITS
from sscn.data.files import find_folder, read_integers, read_table, reading
from sscn.data.sample import Sample
from sscn.data.source import Source, without_overlaps
from sscn.data.taxonomy import SHAPENET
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
_LISTS = "train_test_split"


def shapenet_source(path: Path) -> Source:
    root = find_folder(path, _LISTS)
    if not any(root.glob("*/points")):
        raise InputError(f"{root}: no <synset>/points folders; only the layout with .pts and .seg files can be read")
    listed = {split: _read_list(root / _LISTS / f"shuffled_{split}_file_list.json") for split in SPLITS}
    return Source(
        title="ShapeNet Part",
        taxonomy=SHAPENET,
        kind="shapes",
        readers={
            split: [partial(_read_shape, root, synset, shape) for synset, shape in shapes]
            for split, shapes in without_overlaps(listed, root / _LISTS).items()
        },
        official_sizes=OFFICIAL_SIZES,
    )


def _read_list(path: Path) -> list[tuple[str, str]]:
    with reading(path):
        try:
            entries = json.loads(path.read_bytes())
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


def _read_shape(root: Path, synset: str, shape: str) -> Sample:
    category = SHAPENET.category(CATEGORY_OF_SYNSET[synset])
    points_file = root.joinpath(synset, "points", f"{shape}.pts")
    labels_file = root.joinpath(synset, "points_label", f"{shape}.seg")
    cloud = read_table(points_file, 3)
    parts = read_integers(labels_file, range(1, category.count + 1), f"{category.name} label")
    if len(parts) != len(cloud):
        raise InputError(f"{labels_file}: {len(parts)} labels for the {len(cloud)} points of {points_file}")
    labels = (parts - 1 + category.first).astype(np.int16)
    return Sample(name=f"{category.name}-{shape}", cloud=cloud, labels=labels, category=category.name)
