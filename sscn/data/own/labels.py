"""A scan's labels as users have them: codes, floats or names, in a field or in a file of their own."""

import csv
import io
import math
import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas

from sscn.data.files import reading, utf8_text
from sscn.data.formats import Scan
from sscn.data.formats.columns import plain_column, tidy_names
from sscn.data.own.folder import ScanFile
from sscn.errors import InputError

Label = int | str

MAX_LABELS = 1000
LAS_FIELD = "the field classification"
_LABEL_NAME = re.compile(
    r"(?:(?:sem|semantic|gt|point|class)[ _]?)?(?:labels?|class|classes|classification)(?:[ _]?(?:id|name|code))?"
    r"|sem|semantics?|semantic[ _]gt|category|segment|seg|gt"
)
_EMPTY_OR_COMMENT = re.compile(r"[\s\",;]*(#(?!N/A)|//|$)")
# A number and more, which is no decimal comma; or a name, a separator and more.
_SEVERAL_COLUMNS = re.compile(r'[\s"-]*\d[\d.]*"?(?:[\s;]|,(?!0+\W*$))+"?[-\w]|(?:[^\W\d][^"]*|".*")[,;\t] *"?\w')
_FEW = 64  # values, so that an unnamed column of intensities does not pass for labels
_LARGEST_CODE = 2**31 - 1


class RawLabels(NamedTuple):
    distinct: list[Label | None]
    """None is unlabelled."""
    of_point: np.ndarray
    """(N,) places in `distinct`."""
    origin: str
    """Where they were found, in words."""


def tidy_name(text: str) -> str:
    """Without control characters, and the same however its spaces and accents were typed."""
    return " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", unicodedata.normalize("NFC", text)).split())


def as_label(value: object) -> Label | None:
    """A whole number or a name. Empty cells, NaN and negative numbers are None."""
    text = str(value).strip(" \t\"',;")
    try:
        number = float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None if text.casefold() in ("", "n/a", "#n/a") else tidy_name(text)
    if math.isnan(number) or -_LARGEST_CODE <= number <= -1:
        return None
    if not abs(number) <= 2**32 or abs(number - round(number)) > 1e-3:
        raise InputError(f"the label {text} is no class: labels are whole numbers, or names")
    return round(number)


def read_labels(file: ScanFile, scan: Scan, field: str | None) -> RawLabels:
    if file.label_file and not field:
        with reading(file.label_file):
            values = _read_label_file(file.label_file, len(scan))
            if values.shape != (len(scan),):
                raise InputError(f"{len(values):,} labels for the {len(scan):,} points of {file.path.name}")
            return _tallied(values, "a file beside each scan")
    with reading(file.path):
        name = _named_field(scan, field) if field else _likely_field(scan)
        return _tallied(scan.fields[name], name if _is_unnamed(name) else f"the field {name}")


def _tallied(values: np.ndarray, origin: str) -> RawLabels:
    of_point, distinct = pandas.factorize(
        values.view(np.uint8) if values.dtype == bool else values, use_na_sentinel=False
    )
    if len(distinct) > MAX_LABELS:
        raise InputError(f"{origin} has {len(distinct):,} different values, past the limit of {MAX_LABELS:,} classes")
    return RawLabels([as_label(value) for value in distinct], of_point, origin)


def _named_field(scan: Scan, field: str) -> str:
    name = f"column {field.strip()}" if field.strip().isdecimal() else tidy_names([field])[0]
    if name not in scan.fields:
        raise InputError(f"no field {field!r}; {_fields_text(scan)}")
    return name


def _likely_field(scan: Scan) -> str:
    names = [name for name in scan.fields if _LABEL_NAME.fullmatch(name)]
    if len(names) > 1 and scan.las is not None and not scan.fields["classification"].any():
        names.remove("classification")  # every LAS file has it, filled in or not
    names = names or [name for name, values in scan.fields.items() if _is_unnamed(name) and _could_be_labels(values)]
    if len(names) != 1:
        found = f"the labels could be {' or '.join(names)}" if names else f"found no labels; {_fields_text(scan)}"
        raise InputError(f"{found}. Name one with --label-field, or put a .labels file beside the scan")
    return names[0]


def _is_unnamed(name: str) -> bool:
    return name.startswith("column ")


def _could_be_labels(values: np.ndarray) -> bool:
    distinct = pandas.unique(values)
    return len(distinct) <= _FEW and (values.dtype == object or not (np.abs(distinct - distinct.round()) > 0).any())


def _fields_text(scan: Scan) -> str:
    return (
        f"its fields are {', '.join(scan.fields)}" if scan.fields else "it has no fields beside coordinates and colours"
    )


def _read_label_file(path: Path, points: int) -> np.ndarray:
    suffix = path.suffix.lower()
    if suffix == ".npy":
        return plain_column(np.lib.format.open_memmap(path, "r").ravel())
    if suffix == ".label" and path.stat().st_size == 4 * points and (packed := np.fromfile(path, "<u4")).min() < 2**24:
        return packed & 0xFFFF  # SemanticKITTI's, whose upper half is the instance. Text has no zero bytes.
    text = io.BytesIO(utf8_text(path.read_bytes()))
    lines = pandas.read_csv(text, sep="\x1f", header=None, dtype=object, quoting=csv.QUOTE_NONE, na_filter=False)[0]
    if len(lines) > points:
        lines = lines[~lines.isin([line for line in lines.unique() if _EMPTY_OR_COMMENT.match(line)])]
    # A title or a header has a letter, which a number has not, and it does not come again, which a name does.
    heading = lines[: max(len(lines) - points, 0)].tolist()
    if len(heading) < 10 and all(any(map(str.isalpha, line)) and (lines == line).sum() == 1 for line in heading):
        lines = lines[len(heading) :]
    if wrong := next(filter(_SEVERAL_COLUMNS.match, lines.unique()), None):
        raise InputError(f"expected one label a line, not {wrong[:60]!r}")
    return lines.to_numpy(object)
