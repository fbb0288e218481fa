"""Data sets by name: adding, opening and listing them."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from sscn.data.dataset import SPLITS, Dataset
from sscn.data.generated.datasets import generated_rooms, generated_shapes
from sscn.data.nyuv2 import nyuv2_source
from sscn.data.shapenet import shapenet_source
from sscn.data.source import Source
from sscn.data.store_reader import has_store, open_store
from sscn.data.store_writer import Progress, write_store
from sscn.errors import InputError
from sscn.home import home

_REAL: dict[str, Callable[[Path], Source]] = {"shapenet": shapenet_source, "nyuv2": nyuv2_source}
_GENERATED: dict[str, Callable[[], Dataset]] = {
    "generated-shapes": generated_shapes,
    "generated-rooms": generated_rooms,
}
DATASET_NAMES = (*_REAL, *_GENERATED)


def store_folder(name: str) -> Path:
    return home() / "data" / name


def open_dataset(name: str) -> Dataset:
    name = _known(name)
    if name in _GENERATED:
        return _GENERATED[name]()
    command = f"`sscn data add {name} PATH`"
    if not has_store(store_folder(name)):
        raise InputError(f"{name} has not been added: run {command} or `sscn data download {name}`")
    try:
        return open_store(store_folder(name))
    except InputError as error:
        raise InputError(f"{error}: run {command} again") from error


def available_datasets() -> list[Dataset]:
    """Every data set that opens, real ones first."""
    datasets = []
    for name in DATASET_NAMES:
        with suppress(InputError):
            datasets.append(open_dataset(name))
    return datasets


def unavailable_datasets() -> dict[str, str]:
    """Why each of the others does not open, and what to do about it."""
    reasons = {}
    for name in _REAL:
        try:
            open_dataset(name)
        except InputError as error:
            reasons[name] = str(error)
    return reasons


def whole_copy(name: str) -> Dataset | None:
    """The data set, if it has been added with all of every official split."""
    with suppress(InputError):
        dataset = open_dataset(name)
        return dataset if all(dataset.split(split).complete for split in SPLITS) else None
    return None


def add_dataset(name: str, path: Path | str, progress: Progress | None = None) -> Dataset:
    """Parses the data set in `path`, or in a folder directly inside it. A failure keeps the earlier copy."""
    name = _known(name)
    if name in _GENERATED:
        raise InputError(f"{name} is built in; the data sets to add are {' and '.join(_REAL)}")
    write_store(store_folder(name), _REAL[name](Path(path).expanduser()), progress)
    return open_dataset(name)


def _known(name: str) -> str:
    known = name.strip().casefold()
    if known not in DATASET_NAMES:
        raise InputError(f"unknown data set {name!r}: choose from {', '.join(DATASET_NAMES)}")
    return known
