"""Parsing scans one at a time into a temporary file. Their labels are provisional until the last one is read."""

import hashlib
from dataclasses import dataclass, field
from typing import BinaryIO, NamedTuple

import numpy as np

from sscn.data.axes import upright
from sscn.data.extents import bulk, middle
from sscn.data.formats import ReadOptions, Scan, read_scan
from sscn.data.formats.units import metres_per_unit
from sscn.data.own import geometry
from sscn.data.own.classes import key
from sscn.data.own.folder import ScanFile
from sscn.data.own.labels import MAX_LABELS, Label, read_labels
from sscn.data.own.options import ImportOptions
from sscn.data.own.survey import ScanFacts
from sscn.data.sample import Sample
from sscn.data.store_format import encode
from sscn.errors import InputError

_STRAY = 20  # times the extent of the bulk of a scan


class Part(NamedTuple):
    offset: int
    points: int
    label_counts: np.ndarray
    """By provisional label."""


class Parsed(NamedTuple):
    file: ScanFile
    facts: ScanFacts
    parts: list[Part]
    colors: bool
    units: str
    flattest: int
    """The file's own axis along which it is shortest."""


@dataclass
class Parser:
    options: ImportOptions
    spool: BinaryIO
    labels: dict[Label | None, Label | None] = field(default_factory=lambda: {None: None})
    """Each label by its key. Its place here is its provisional label."""
    origins: dict[str, tuple[str, str]] = field(default_factory=dict)
    """For each kind of file, where the labels are, and the first scan that had them there."""
    notes: list[str] = field(default_factory=list)
    _seen: dict[bytes, str] = field(default_factory=dict)

    def parse(self, file: ScanFile) -> Parsed | None:
        """None for a copy of an earlier scan."""
        columns = tuple(name.strip() for name in self.options.columns.split(",")) if self.options.columns else None
        scan = read_scan(file.path, ReadOptions(units=self.options.units, columns=columns))
        self.notes += scan.notes
        labels, colors, units = self._provisional_labels(file, scan), scan.colors, scan.units or "m"
        points = scan.points[scan.valid] if scan.dropped else scan.points
        colors = colors[scan.valid] if scan.dropped and colors is not None else colors
        dropped = scan.dropped
        del scan  # its other fields may be large
        if (first := self._seen.setdefault(hashlib.sha256(points.data).digest(), file.name)) != file.name:
            self.notes.append(f"{file.name} was left out: it has the same points as {first}.")
            return None
        flattest = int(bulk(points).argmin())
        points = upright(points, self.options.up)
        points *= metres_per_unit(units)
        width, height, depth = extent = np.array([np.ptp(axis) for axis in points.T])
        if extent.max() > _STRAY * bulk(points).max():
            self.notes.append(f"A few points of {file.name} lie far from all the others.")
        parts, voxel_size, area = [], 0.0, 0.0
        for rows in geometry.parts(points, geometry.PART_POINTS):
            # Centred in double precision first, so that single precision loses nothing of a survey's coordinates.
            cloud = ((cloud := points[rows]) - middle(cloud)).astype(np.float32)
            voxel_size = voxel_size or geometry.suggested_voxel_size(cloud)
            area += geometry.footprint(cloud, 2 * voxel_size)
            parts.append(Part(self.spool.tell(), len(rows), np.bincount(labels[rows])))
            own_colors = None if colors is None else colors[rows]
            self.spool.write(encode(Sample(name=file.name, cloud=cloud, labels=labels[rows], colors=own_colors)))
        facts = ScanFacts(
            name=file.name,
            points=len(points),
            dropped=dropped,
            extent=(width, depth, height),
            density=len(points) / area,
            voxel_size=voxel_size,
        )
        return Parsed(file, facts, parts, colors is not None, units, flattest)

    def _provisional_labels(self, file: ScanFile, scan: Scan) -> np.ndarray:
        raw = read_labels(file, scan, self.options.label_field)
        origin, first = self.origins.setdefault(file.path.suffix.lower(), (raw.origin, file.name))
        if origin != raw.origin:
            raise InputError(f"{file.path}: its labels are in {raw.origin}, but those of {first} are in {origin}")
        keys = [None if label is None else key(label) for label in raw.distinct]
        self.labels |= {own: label for own, label in zip(keys, raw.distinct, strict=True) if own not in self.labels}
        if len(self.labels) > MAX_LABELS + 1:
            raise InputError(f"{file.path}: with it, the scans are past the limit of {MAX_LABELS:,} different labels")
        places = {own: place for place, own in enumerate(self.labels)}
        return np.array([places[own] for own in keys], np.int16)[raw.of_point[scan.valid]]
