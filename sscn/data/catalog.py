"""Data sets by name: adding, opening, listing and removing them."""

import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from sscn.data.dataset import SPLITS, Dataset
from sscn.data.generated.datasets import generated_rooms, generated_shapes
from sscn.data.nyuv2 import nyuv2_source
from sscn.data.own.options import ImportOptions
from sscn.data.shapenet import shapenet_source
from sscn.data.source import Source
from sscn.data.store_format import FILE_NAME
from sscn.data.store_reader import has_store, open_store
from sscn.data.store_writer import changing, write_store
from sscn.errors import InputError
from sscn.home import home
from sscn.progress import Progress

_REAL: dict[str, Callable[[Path], Source]] = {"shapenet": shapenet_source, "nyuv2": nyuv2_source}
_GENERATED: dict[str, Callable[[], Dataset]] = {
    "generated-shapes": generated_shapes,
    "generated-rooms": generated_rooms,
}
BUILT_IN = (*_REAL, *_GENERATED)

# It names a folder, and `--set dataset=NAME` must not read it as a number.
_OWN_NAME = re.compile(r"(?!(true|false|inf|nan)$)[a-z][a-z0-9_-]{0,39}")


def store_folder(name: str) -> Path:
    return home() / "data" / name


def own_names() -> list[str]:
    names = (path.parent.name for path in store_folder("").glob(f"*/{FILE_NAME}"))
    return sorted(name for name in names if _OWN_NAME.fullmatch(name) and name not in BUILT_IN)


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
    """Every data set that opens: the two real ones, the user's own, and the generated ones."""
    datasets = []
    for name in (*_REAL, *own_names(), *_GENERATED):
        with suppress(InputError):
            datasets.append(open_dataset(name))
    return datasets


def unavailable_datasets() -> dict[str, str]:
    """Why each of the others does not open, and what to do about it."""
    reasons = {}
    for name in (*_REAL, *own_names()):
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


def add_dataset(
    name: str, path: Path | str, progress: Progress | None = None, options: ImportOptions | None = None
) -> Dataset:
    """Parses ShapeNet Part, NYUv2 or, under any other name, a folder of scans. A failure keeps the earlier copy."""
    name, progress = name.strip().casefold(), progress or (lambda done, total: None)
    if name in _GENERATED:
        raise InputError(f"{name} is built in; add {' or '.join(_REAL)}, or your own scans under another name")
    if not _OWN_NAME.fullmatch(name):
        raise InputError(f"a data set's name is a letter and up to 39 more letters, digits, - or _, unlike {name!r}")
    if name in _REAL and options not in (None, ImportOptions()):
        raise InputError(f"{name} has its own labels and split; the options are for your own scans")
    try:
        path = Path(path).expanduser()
    except RuntimeError:
        raise InputError(f"{path}: no such home folder") from None
    with changing(folder := store_folder(name)):
        if name in _REAL:
            write_store(folder, _REAL[name](path), progress)
        else:
            from sscn.data.own.scans import scans_source  # with pandas, which is slow to import

            write_store(folder, scans_source(name, path, options or ImportOptions(), folder, progress), lambda *_: None)
    return open_dataset(name)


def stored_name(name: str) -> str:
    """Of a data set that has been added, whether or not it still opens."""
    if not has_store(store_folder(name := _known(name))):
        raise InputError(f"{name} {'is built in' if name in _GENERATED else 'has not been added'}")
    return name


def remove_dataset(name: str) -> None:
    """Deletes its store. The files that it was made from, and the runs trained on it, stay."""
    with changing(folder := store_folder(stored_name(name))):
        (folder / FILE_NAME).unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)


def _known(name: str) -> str:
    known = name.strip().casefold()
    if known not in BUILT_IN and not (_OWN_NAME.fullmatch(known) and has_store(store_folder(known))):
        raise InputError(f"unknown data set {name!r}: choose from {', '.join((*BUILT_IN, *own_names()))}")
    return known
