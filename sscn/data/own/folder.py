"""Which files in a folder are scans, which hold their labels, and which split each scan belongs to."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from sscn.data.dataset import SPLITS
from sscn.data.files import read_bytes, reading, utf8_text
from sscn.data.formats import SUFFIXES
from sscn.errors import InputError, reason

Item = TypeVar("Item")

MAX_FILES = 200_000
USUAL_SHARES = "80,10,10"

_SPLIT_OF_WORD = {"train": "train", "training": "train", "test": "test", "testing": "test"}
_SPLIT_OF_WORD |= dict.fromkeys(("val", "valid", "validation"), "val")
_CLASS_LIST = re.compile(r"(classes|class[_-]?names|label[_-]?names)\.(txt|csv|json)")
_NO_SCAN = re.compile(r"(read_?me|licen[cs]e|notes|calib|poses|times)\.txt")
_ONLY_LABELS = (".labels", ".label", ".seg")
_MAYBE_LABELS = (".txt", ".csv", ".npy")


class ScanFile(NamedTuple):
    path: Path
    name: str
    """Its path within the folder."""
    label_file: Path | None
    split: str | None
    """What its subfolder or a list says."""


class Listing(NamedTuple):
    scans: list[ScanFile]
    class_file: Path | None


def list_folder(root: Path, class_file: Path | None) -> Listing:
    if not root.is_dir():
        raise InputError(f"{root}: " + ("expected a folder of scans" if root.exists() else "no such folder"))
    files = _files_in(root)
    lists = {path: _SPLIT_OF_WORD[path.stem.lower()] for path in files if _is_list(path, root)}
    class_files = [path for path in files if _CLASS_LIST.fullmatch(path.name.lower())]
    others = {*lists, *class_files}
    if class_file:
        others |= {path for path in files if path.name == class_file.name and path.resolve() == class_file.resolve()}
    files = [path for path in files if path not in others and not _NO_SCAN.fullmatch(path.name.lower())]
    by_name = {str(path).casefold(): path for path in files}
    labels_of = {path: _label_file(path, by_name) for path in files if path.suffix.lower() in SUFFIXES}
    label_files = set(labels_of.values())
    paths = [path for path in labels_of if path not in label_files]
    if not paths:
        raise InputError(f"{root}: no scans here or in its subfolders; those are {' '.join(SUFFIXES)} files")
    splits = _from_lists(lists, paths, root) if lists else {path: _from_folders(path, root) for path in paths}
    scans = [ScanFile(path, path.relative_to(root).as_posix(), labels_of[path], splits.get(path)) for path in paths]
    return Listing(scans, class_files[0] if len(class_files) == 1 else None)


def _files_in(root: Path) -> list[Path]:
    def unreadable(error: OSError) -> None:
        raise InputError(f"{error.filename}: {reason(error)}") from error

    files, seen = list[Path](), set()
    for folder, inner, names in os.walk(root, onerror=unreadable, followlinks=True):
        if (real := os.path.realpath(folder)) in seen:
            inner.clear()
            continue
        seen.add(real)
        inner[:] = sorted(name for name in inner if not name.startswith((".", "__MACOSX")))
        files += [Path(folder, name) for name in sorted(names) if not name.startswith((".", "~$"))]
        if len(files) + len(seen) > MAX_FILES:
            raise InputError(
                f"{root}: it holds over {MAX_FILES:,} files, which is the limit; is this the right folder?"
            )
    return files


def _label_file(scan: Path, by_name: dict[str, Path]) -> Path | None:
    """Beside the scan, or in a folder named labels that is beside it or beside its folder."""
    stem, endings = scan.stem, (*_ONLY_LABELS, *_MAYBE_LABELS)
    marked = [f"{mark}{ending}" for mark in ("_labels", "_label", ".labels", ".label") for ending in _MAYBE_LABELS]
    plain = _ONLY_LABELS if scan.suffix.lower() in _MAYBE_LABELS else endings
    candidates = [f"{scan.parent / stem}{ending}" for ending in (*marked, *plain)]
    for folder in (scan.parent / "labels", scan.parent.parent / "labels"):
        candidates += [
            f"{folder / stem}{ending}" for ending in endings if str(folder).casefold() != str(scan.parent).casefold()
        ]
    return next((by_name[name.casefold()] for name in candidates if name.casefold() in by_name), None)


def _from_folders(path: Path, root: Path) -> str | None:
    folders = path.relative_to(root).parent.parts
    return next((_SPLIT_OF_WORD[name.lower()] for name in folders if name.lower() in _SPLIT_OF_WORD), None)


def _is_list(path: Path, root: Path) -> bool:
    return path.parent == root and path.suffix.lower() == ".txt" and path.stem.lower() in _SPLIT_OF_WORD


def _from_lists(lists: dict[Path, str], paths: Sequence[Path], root: Path) -> dict[Path, str | None]:
    """A line names a scan by its path in the folder or its name, with or without the extension."""
    called: dict[str, set[Path]] = {}
    for path in paths:
        inside = path.relative_to(root)
        for name in (inside.as_posix(), inside.with_suffix("").as_posix(), path.name, path.stem):
            called.setdefault(name.casefold(), set()).add(path)
    splits: dict[Path, str | None] = {}
    for file, split in lists.items():
        with reading(file):
            for line in utf8_text(read_bytes(file)).decode().splitlines():
                name = line.strip(' \t",;').replace("\\", "/").removeprefix("./")
                if not name or name.startswith("#"):
                    continue
                if len(found := called.get(name.casefold(), set())) != 1:
                    raise InputError(f"{name[:60]!r} names {len(found) or 'none'} of the folder's scans")
                if splits.setdefault(min(found), split) != split:
                    raise InputError(f"{name!r} is in another split's list too")
    return splits


def parse_shares(text: str) -> np.ndarray:
    """Of train, val and test, with a sum of 1."""
    try:
        shares = np.array([float(word) for word in re.split(r"[\s,;:/%]+", text.strip(" %"))])
    except ValueError:
        shares = np.empty(0)
    if len(shares) not in (2, 3) or not (np.isfinite(shares).all() and shares[:2].min() > 0 and shares.min() >= 0):
        raise InputError(f"--split takes the shares of train, val and test, as in 70,15,15 or 80,20; not {text!r}")
    return np.pad(shares, (0, 3 - len(shares))) / shares.sum()


def draw_split(items: Sequence[Item], shares: np.ndarray, seed: int) -> dict[str, list[Item]]:
    """Every split with a share gets one item at least. Of two items, none goes to test."""
    if len(items) < 2:
        raise InputError("training and validation need a labelled scan each; cut a single one into two files or more")
    test = min(max(round(shares[2] * len(items)), int(shares[2] > 0)), len(items) - 2)
    val = min(max(round(shares[1] * len(items)), 1), len(items) - test - 1)
    parts = np.split(np.random.default_rng(seed).permutation(len(items)), [len(items) - val - test, len(items) - test])
    return {split: [items[at] for at in sorted(part)] for split, part in zip(SPLITS, parts, strict=True) if len(part)}
