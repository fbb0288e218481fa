"""The generated data sets: listed at once, each sample made when it is first asked for."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from sscn.data.dataset import SPLITS, Dataset, Kind, Split
from sscn.data.generated.rooms import make_room
from sscn.data.sample import Sample
from sscn.data.taxonomy import NYUV2, SHAPENET, Taxonomy

# Raise this whenever a seed gives another sample: it stands in for the content in the fingerprint.
REVISION = 1
CATEGORIES = ("chair", "airplane", "table", "lamp", "guitar", "mug", "car", "laptop")
_SHAPE_SIZES = (480, 64, 64)
_ROOM_SIZES = (48, 8, 8)


def generated_shapes() -> Dataset:
    # Each round of the categories starts one later, so that every eighth shape is not always a chair.
    count = len(CATEGORIES)
    categories = [CATEGORIES[(number + number // count) % count] for number in range(sum(_SHAPE_SIZES))]
    listing = [(f"{category}-{number:03}", category) for number, category in enumerate(categories)]
    return _dataset("generated-shapes", "Generated shapes", SHAPENET, "shapes", _SHAPE_SIZES, listing, _shape)


def generated_rooms() -> Dataset:
    listing = [(f"room-{number:02}", None) for number in range(sum(_ROOM_SIZES))]
    return _dataset("generated-rooms", "Generated rooms", NYUV2, "frames", _ROOM_SIZES, listing, _room)


# Each cache has room for its whole data set (23 MB and 137 MB), so that only a first epoch pays for making samples.
@lru_cache(sum(_SHAPE_SIZES))
def _shape(name: str, category: str, seed: int) -> Sample:
    from sscn.data.generated.shapes import make_shape  # trimesh is slow to import

    return _read_only(make_shape(name, category, np.random.default_rng(seed)))


@lru_cache(sum(_ROOM_SIZES))
def _room(name: str, category: None, seed: int) -> Sample:
    return _read_only(make_room(name, np.random.default_rng(seed)))


def _read_only(sample: Sample) -> Sample:
    for array in (sample.cloud, sample.depth, sample.colors, sample.labels):
        if array is not None:
            array.flags.writeable = False
    return sample


def _dataset(
    name: str,
    title: str,
    taxonomy: Taxonomy,
    kind: Kind,
    sizes: tuple[int, int, int],
    listing: Sequence[tuple[str, str | None]],
    make: Callable[..., Sample],
) -> Dataset:
    def split(first: int, size: int) -> Split:
        names, categories = zip(*listing[first : first + size], strict=True)
        return Split(
            names=names,
            categories=categories,
            complete=True,
            # A shallow copy, or the cache would also keep every frame's back-projected points.
            load=lambda row: replace(make(names[row], categories[row], first + row)),
        )

    return Dataset(
        name=name,
        title=title,
        taxonomy=taxonomy,
        kind=kind,
        generated=True,
        fingerprint=hashlib.sha256(repr((REVISION, sizes, listing)).encode()).hexdigest()[:16],
        splits={key: split(sum(sizes[:position]), sizes[position]) for position, key in enumerate(SPLITS)},
    )
