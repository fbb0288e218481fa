"""A scan with its labels, as CSV, PLY, NPZ, LAS or an image."""

import csv
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np

from sscn.data.formats.columns import Columns, as_word
from sscn.data.formats.las import write_las
from sscn.data.formats.ply import ply_records
from sscn.data.formats.scan import Scan
from sscn.data.taxonomy import Taxonomy
from sscn.errors import InputError, reason
from sscn.storage import written_whole

OUTPUT_SUFFIXES = (".csv", ".ply", ".npz", ".las", ".laz", ".png")
"""A PNG is for frames only."""

_OURS: tuple[str, ...] = ("x", "y", "z", "red", "green", "blue", "label", "confidence", "class", "points", "colors")
_OURS += ("class_names", "class_labels")


def check_output(path: Path, overwrite: bool = False) -> None:
    """What can be said against an output file before any work is done."""
    check_suffix(path.suffix)
    if path.is_dir():
        raise InputError(f"{path}: a folder, not a file")
    if not overwrite and (path.exists() or path.is_symlink()):
        raise InputError(f"{path} exists already; choose another name, or replace it with --overwrite")


@dataclass(frozen=True, eq=False)
class Labelled:
    """One label for each of a scan's points, written in the scan's order and its own coordinates."""

    scan: Scan
    labels: np.ndarray
    """(N,) places among the classes; -1 for invalid points."""
    taxonomy: Taxonomy
    """Where it has a user's own codes, those are written."""
    confidence: np.ndarray | None = None
    paint: Callable[[np.ndarray], np.ndarray] | None = None
    """From labels to uint8 colours, which PLY and LAS then get in place of the scan's own."""
    all_columns: bool = False
    """A CSV gets the class's name, the confidence and the scan's other columns, after x, y, z and label."""
    per_face: bool = True
    """The PLY of a mesh is that mesh with a label on each face, not the points drawn on it."""

    def __post_init__(self) -> None:
        if self.labels.shape != (len(self.scan),):
            raise InputError(f"{self.scan.name} has {len(self.scan):,} points, and the labels are {self.labels.shape}")

    def counts(self) -> list[dict[str, int | str]]:
        """The "label", "name" and "points" of each class that occurs, commonest first."""
        points = np.bincount(self.labels[self.labels >= 0])
        order = np.argsort(-points, kind="stable")[: np.count_nonzero(points)].tolist()
        codes, names = self._codes().tolist(), self.taxonomy.classes
        return [{"label": codes[at], "name": names[at], "points": int(points[at])} for at in order]

    def to_bytes(self, suffix: str) -> bytes:
        content = io.BytesIO()
        self._write(content, suffix)
        return content.getvalue()

    def save(self, path: Path, overwrite: bool = False) -> None:
        """In the format of the path's suffix. The file appears whole or not at all."""
        path = Path(path)
        check_output(path, overwrite)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with written_whole(path, overwrite) as file:
                self._write(file, path.suffix)
        except OSError as error:
            raise InputError(f"{path}: cannot be written: {reason(error)}") from error

    @np.errstate(over="ignore", invalid="ignore")  # an input's other fields may hold anything
    def _write(self, file: BinaryIO, suffix: str) -> None:
        suffix = check_suffix(suffix)
        if suffix in (".las", ".laz"):
            # A LAS file's own fields are copied with its records; only those that ours would replace are moved.
            fields = self._fields(numeric=True)
            moved = {name: values for name, values in fields.items() if name not in self.scan.fields}
            added = self._results() | (fields if self.scan.las is None else moved)
            write_las(file, self.scan, added, self._colors(), compress=suffix == ".laz")
        else:
            {".csv": self._csv, ".ply": self._ply, ".npz": self._npz, ".png": self._png}[suffix](file)

    def _csv(self, file: BinaryIO) -> None:
        # Many times as fast as pandas, and it too writes every digit that a float needs.
        import pyarrow.csv

        columns = _split(self._points(), "xyz") | {"label": self.taxonomy.coded(self.labels)}
        if self.all_columns or self.taxonomy.by_name:
            columns["class"] = np.array([*self.taxonomy.classes, ""], object)[self.labels]
        if self.all_columns:
            columns |= (
                self._results() | _split(self.scan.colors, ("red", "green", "blue")) | self._fields(numeric=False)
            )
        header = io.StringIO()
        csv.writer(header, lineterminator="\n").writerow(map(_inert, columns))
        file.write(header.getvalue().encode())
        cells = [list(map(_inert, values)) if values.dtype == object else values for values in columns.values()]
        pyarrow.csv.write_csv(pyarrow.table(cells, list(columns)), file, pyarrow.csv.WriteOptions(include_header=False))

    def _ply(self, file: BinaryIO) -> None:
        scan, channels = self.scan, ("red", "green", "blue")
        if scan.mesh is not None and scan.face_of_point is not None and self.per_face:
            mesh = scan.mesh
            labels = mesh.face_labels(scan.points, scan.face_of_point, self.labels)
            face_colors = mesh.face_colors if self.paint is None else self.paint(labels)
            labels = self.taxonomy.coded(labels).astype(np.int32)
            elements = {
                "vertex": _split(mesh.vertices, "xyz") | _split(None if self.paint else mesh.colors, channels),
                "face": {"vertex_indices": mesh.faces.astype(np.int32), "label": labels}
                | _split(face_colors, channels),
            }
        else:
            vertex = _split(self._points(), "xyz") | _split(self._colors(), channels) | self._results()
            elements = {"vertex": vertex | self._fields(numeric=True)}
        header = ["ply", "format binary_little_endian 1.0"]
        header += [
            f"comment label {code} {as_word(name)}"
            for code, name in zip(self._codes(), self.taxonomy.classes, strict=True)
        ]
        tables = []
        for element, columns in elements.items():
            properties, records = ply_records(columns)
            header += [f"element {element} {len(records)}", *properties]
            tables.append(records)
        file.write("\n".join([*header, "end_header\n"]).encode())
        for records in tables:
            file.write(records.view(np.uint8).data)

    def _npz(self, file: BinaryIO) -> None:
        scan, results = self.scan, self._results()
        arrays = {"points": self._points(), "labels": results.pop("label")} | results
        arrays |= {} if scan.colors is None else {"colors": scan.colors}
        arrays |= {} if scan.face_of_point is None else {"face": scan.face_of_point}
        for name, values in self._fields(numeric=False).items():
            taken = name in (*arrays, "file", "allow_pickle")  # the last two are savez's own arguments
            arrays[as_word(f"input_{name}" if taken else name)] = (
                values.astype(str) if values.dtype == object else values
            )
        np.savez(file, allow_pickle=False, class_names=self.taxonomy.classes, class_labels=self._codes(), **arrays)

    def _png(self, file: BinaryIO) -> None:
        """As NYU's label images are: 0 for no label, and classes from 1."""
        from PIL import Image

        if self.scan.depth is None:
            raise InputError(f"{self.scan.name} is no RGB-D frame, so its labels make no PNG; choose another format")
        labels = self.labels.reshape(self.scan.depth.shape)
        numbers = (labels + 1).astype(np.uint8 if len(self.taxonomy.classes) < 256 else np.uint16)
        Image.fromarray(numbers if self.paint is None else self.paint(labels)).save(file, "PNG")

    def _points(self) -> np.ndarray:
        if self.scan.stored_invalid is None or not self.scan.dropped:
            return self.scan.points
        points = self.scan.points.copy()
        points[~self.scan.valid] = self.scan.stored_invalid
        return points

    def _codes(self) -> np.ndarray:
        return self.taxonomy.coded(np.arange(len(self.taxonomy.classes)))

    def _colors(self) -> np.ndarray | None:
        return self.scan.colors if self.paint is None else self.paint(self.labels)

    def _results(self) -> Columns:
        confidence = {} if self.confidence is None else {"confidence": self.confidence.astype(np.float32)}
        return {"label": self.taxonomy.coded(self.labels).astype(np.int32)} | confidence

    def _fields(self, numeric: bool) -> Columns:
        """The scan's own, under names that leave ours free."""
        fields: Columns = {}
        for name, values in self.scan.fields.items():
            if values.dtype.kind in "iufb" or (values.dtype == object and not numeric):
                free = name
                while free in _OURS or free in fields or (free != name and free in self.scan.fields):
                    free = f"input_{free}"
                widened = {"?": np.uint8, "e": np.float32}.get(values.dtype.char)  # which PLY and LAS lack
                fields[free] = values if widened is None else values.astype(widened)
        return fields


def check_suffix(suffix: str) -> str:
    if suffix.lower() not in OUTPUT_SUFFIXES:
        raise InputError(f"Labels are written as {', '.join(OUTPUT_SUFFIXES)}, not as {suffix or 'a bare name'}.")
    return suffix.lower()


def _split(values: np.ndarray | None, names: Sequence[str]) -> Columns:
    return {} if values is None else dict(zip(names, values.T, strict=True))


def _inert(text: str) -> str:
    """So that a spreadsheet shows it, and does not run it."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
