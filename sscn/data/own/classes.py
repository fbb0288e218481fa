"""From the labels in a user's files, and the names given for them, to classes."""

import csv
import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from sscn.data.files import read_bytes, reading, utf8_text
from sscn.data.own.labels import MAX_LABELS, Label, as_label, tidy_name
from sscn.data.sample import UNLABELLED
from sscn.data.taxonomy import Taxonomy
from sscn.errors import InputError

Names = list[str] | dict[Label, str]
"""In the order of the labels, or by label."""

LAS_CLASSES: dict[Label, str] = {
    0: "never classified", 1: "unclassified", 2: "ground", 3: "low vegetation", 4: "medium vegetation",
    5: "high vegetation", 6: "building", 7: "low noise", 9: "water", 10: "rail", 11: "road surface", 13: "wire guard",
    14: "wire conductor", 15: "transmission tower", 16: "wire connector", 17: "bridge deck", 18: "high noise",
}  # fmt: skip
_HEADER = re.compile(r"(class|label)?[ _]?(names?|class(es)?|labels?)", re.IGNORECASE)
_CODE = re.compile(r"-?\d+([.,]0+)?")


class Classes(NamedTuple):
    taxonomy: Taxonomy
    of_label: dict[Label, int]
    """For every label that was found, by its `key`. The ignored ones are -1."""


def key(label: Label) -> Label:
    """Names are the same in any letter case."""
    return label.casefold() if isinstance(label, str) else label


def class_file(given: str | None) -> Path | None:
    """The file that `--classes` names, unless it lists the classes itself."""
    if not given:
        return None
    path = os.path.expanduser(given)  # noqa: PTH111 (unlike pathlib, os.path takes any text)
    return Path(path) if os.path.isfile(path) or not re.search("[,=]", given) else None  # noqa: PTH113


def parse_names(text: str) -> Names:
    return _names([[cell.strip() for cell in entry.split("=", 1)] for entry in text.split(",") if entry.strip()])


def read_names(path: Path) -> Names:
    """A JSON list or object, or a line for each class: its name, or its code and its name in either order."""
    with reading(path):
        content = utf8_text(read_bytes(path)).decode()
        if path.suffix.lower() == ".json":
            listed = json.loads(content)
            if not isinstance(listed, list | dict):
                raise InputError("expected a list of names, or an object of codes and names")
            rows = [[str(cell) for cell in pair] for pair in listed.items()] if isinstance(listed, dict) else None
            return _names([_code_first(row) for row in rows] if rows else [[str(name)] for name in listed])
        lines = content.splitlines()
        rows = [_code_first(cells) for line in lines if (cells := _cells(line)) and not cells[0].startswith("#")]
        coded = [at for at, row in enumerate(rows) if len(row) > 1 and _CODE.fullmatch(row[0])]
        if len(coded) > 1:
            rows = rows[coded[0] :]  # below any title and header
        elif rows and _HEADER.fullmatch(rows[0][0]):
            rows = rows[1:]
        elif len(rows) == 1 and not any(map(_HEADER.fullmatch, rows[0])):
            return parse_names(",".join(filter(str.strip, lines)))
        if not coded and any(len(row) > 1 for row in rows) and "=" not in "".join(lines):
            raise InputError("expected a name, or a code and a name, on each line")
        return _names(rows)


def _cells(line: str) -> list[str]:
    if spaced := re.fullmatch(r"\s*(-?\d+) +([^\s=;|,:].*?)(?: +\d+){0,3}\s*", line):  # perhaps with a colour
        return [spaced[1], spaced[2].strip('"')]
    separator = re.search(r"[=\t;|,:]", re.sub(r'"[^"]*"', "", line.strip()) + ",")
    assert separator
    cells = next(csv.reader([line], delimiter=separator[0], skipinitialspace=True), [])
    return [cell.strip() for cell in cells if cell.strip()]


def _code_first(cells: list[str]) -> list[str]:
    """Further columns, such as colours, are left out."""
    return cells[1::-1] if len(cells) > 1 and _CODE.fullmatch(cells[1]) and not _CODE.fullmatch(cells[0]) else cells[:2]


def _names(rows: Sequence[Sequence[str]]) -> Names:
    if not 0 < len(rows) <= MAX_LABELS:
        raise InputError(f"expected 1 to {MAX_LABELS:,} class names, not {len(rows):,}")
    if all(len(row) == 1 and not _CODE.fullmatch(row[0]) for row in rows):
        return [tidy_name(name) for (name,) in rows]
    names: dict[Label, str] = {}
    for row in rows:
        if len(row) != 2 or not all(row) or _CODE.fullmatch(row[1]):
            raise InputError(f"the class {' '.join(row)[:60]!r} needs a label and a name, as in 2=ground")
        name = tidy_name(row[1])
        if (label := as_label(row[0])) is not None and names.setdefault(key(label), name) != name:
            raise InputError(f"the label {label} has two names: {names[key(label)]!r} and {name!r}")
    return names


def make_classes(found: Sequence[Label], names: Names, ignored: Sequence[Label], usual: dict[Label, str]) -> Classes:
    """Labels with the same name are one class, whose code is the lowest. `usual` names those that have no other."""
    left_out = set(map(key, ignored))
    kept = [label for label in found if key(label) not in left_out]
    words = sorted(label for label in kept if isinstance(label, str))
    codes = sorted(label for label in kept if isinstance(label, int))
    if words and codes:
        raise InputError(f"the labels mix names and numbers, as {words[0]!r} and {codes[0]}; --ignore leaves one out")
    if isinstance(names, list):
        names = {key(name): name for name in names} if words else _by_code(names, codes, found)
    if strays := [label for label in names if isinstance(label, str) != bool(words)] if kept else []:
        raise InputError(f"--classes names the label {strays[0]!r}, but the files hold {'names' if words else 'codes'}")
    unnamed = {key(word): word for word in words} | {code: usual.get(code, f"class {code}") for code in codes}
    name_of = names | {label: name for label, name in unnamed.items() if label not in names}
    name_of = {label: name for label, name in name_of.items() if not left_out & {label, key(name)}}
    first_label: dict[Label, Label] = {}
    for label in name_of if words else sorted(name_of):
        first_label.setdefault(key(name_of[label]), label)
    classes = tuple(name_of[label] for label in first_label.values())
    if len(classes) < 2:
        raise InputError(
            f"training needs two classes or more, and the labels give {', '.join(classes) or 'none'}; "
            "is --label-field right?"
        )
    own_codes = range(len(classes)) if words else [int(label) for label in first_label.values()]
    if max(own_codes) >= 2**31:
        raise InputError(f"the label {max(own_codes)} is too large for a class; if it means none, add it to --ignore")
    places = {name: place for place, name in enumerate(first_label)}
    of_label = {label: places[key(name_of[label])] if label in name_of else UNLABELLED for label in map(key, found)}
    return Classes(Taxonomy(classes=classes, codes=tuple(own_codes), by_name=bool(words)), of_label)


def _by_code(names: list[str], kept: list[int], found: Sequence[Label]) -> dict[Label, str]:
    """Bare names go with the codes in rising order. Where that is not certain, the user has to say."""
    every = sorted(label for label in found if isinstance(label, int))
    for codes in (kept, every):
        if len(codes) == len(names):
            return dict(zip(codes, names, strict=True))
    if kept and kept[0] == 0 and kept[-1] < len(names):
        return dict(enumerate(names))
    shown = ", ".join(map(str, kept[:20])) + (", …" if len(kept) > 20 else "")
    raise InputError(
        f"{len(names)} class names for the {len(kept)} labels {shown}; give each name its label, "
        f"as in --classes {kept[0] if kept else 0}={names[0]},…"
    )
