"""A folder of labelled scans as a data set."""

import mmap
import statistics
import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from sscn.data.axes import axis_name
from sscn.data.dataset import SPLITS
from sscn.data.own import geometry
from sscn.data.own.classes import LAS_CLASSES, Names, class_file, key, make_classes, parse_names, read_names
from sscn.data.own.folder import USUAL_SHARES, ScanFile, draw_split, list_folder, parse_shares
from sscn.data.own.labels import LAS_FIELD, Label, as_label
from sscn.data.own.options import ImportOptions
from sscn.data.own.parser import Parsed, Parser, Part
from sscn.data.own.survey import Survey
from sscn.data.sample import UNLABELLED, Sample
from sscn.data.source import Source
from sscn.data.store_format import decode_cloud
from sscn.data.taxonomy import Taxonomy
from sscn.errors import InputError
from sscn.progress import Progress

_MOST_NOTES = 10  # on single files


@dataclass(frozen=True)
class _Spool:
    """The parsed scans, once their classes are known."""

    records: memoryview
    taxonomy: Taxonomy
    class_of: np.ndarray
    """For each provisional label."""

    def class_points(self, parts: Sequence[Part]) -> np.ndarray:
        counts = np.zeros(len(self.taxonomy.classes) + 1, np.int64)  # the last is for -1
        for part in parts:
            np.add.at(counts, self.class_of[: len(part.label_counts)], part.label_counts)
        return counts[:-1]

    def readers(self, scans: Sequence[Parsed], colors: bool) -> list[Callable[[], Sample]]:
        return [
            partial(self._read, part, scan.file.name + f" part {number}" * (len(scan.parts) > 1), colors)
            for scan in scans
            for number, part in enumerate(scan.parts, 1)
            if self.class_points([part]).any()
        ]

    def _read(self, part: Part, name: str, colors: bool) -> Sample:
        sample = decode_cloud(self.records.__getitem__, part.offset, part.points, colors, name=name)
        return replace(sample, labels=self.class_of[sample.labels])


def scans_source(name: str, root: Path, options: ImportOptions, scratch: Path, progress: Progress) -> Source:
    """`progress` is told the files that are read."""
    options, notes = replace(options, up=axis_name(options.up)), list[str]()
    parse_shares(options.split or USUAL_SHARES)  # so that a mistake shows before the long work
    if options.seed < 0:
        raise InputError(f"the seed is 0 or more, not {options.seed}")
    ignored = [label for word in (options.ignore or "").split(",") if (label := as_label(word)) is not None]
    files, names = _plan(root, options, notes)
    with tempfile.TemporaryFile(dir=scratch) as file:
        parser, parsed = Parser(options, file), list[Parsed]()
        for done, scan_file in enumerate(files):
            progress(done, len(files))
            parsed += filter(None, [parser.parse(scan_file)])
        progress(len(files), len(files))
        file.flush()
        records = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    spool = _Spool(records, *_classes(parser, names, ignored, notes))
    scans = [scan for scan in parsed if spool.class_points(scan.parts).any()]
    notes += _left_out(
        [scan.file.name for scan in parsed if not spool.class_points(scan.parts).any()], "without labels"
    )
    splits, split_from = _split(scans, options)
    units = {scan.units for scan in scans}
    survey = Survey(
        up=options.up,
        units=units.pop() if len(units) == 1 else "m",
        colors=all(scan.colors for scan in scans),
        voxel_size=statistics.median_high(scan.facts.voxel_size for scan in scans),
        labels_from=" or ".join(dict.fromkeys(origin for origin, _ in parser.origins.values())),
        split_from=split_from,
        class_points={
            split: spool.class_points([part for scan in members for part in scan.parts]).tolist()
            for split, members in splits.items()
        },
        scans=[scan.facts.model_copy(update={"split": split}) for split, members in splits.items() for scan in members],
        notes=[*notes, *_cautions(scans, options.up), *list(dict.fromkeys(parser.notes))[:_MOST_NOTES]],
    )
    return Source(
        title=f"{name} (own scans)",
        taxonomy=spool.taxonomy,
        kind="scans",
        readers={split: spool.readers(members, survey.colors) for split, members in splits.items()},
        complete=SPLITS,
        survey=survey,
    )


def _plan(root: Path, options: ImportOptions, notes: list[str]) -> tuple[list[ScanFile], Names]:
    """The files to read, which all have a split or all have none, and the names of the classes."""
    files, names_file = list_folder(root, named_file := class_file(options.classes))
    names_file = named_file if options.classes else names_file
    names = read_names(names_file) if names_file else parse_names(options.classes) if options.classes else {}
    notes += [f"The class names are from {names_file.name}."] if names_file else []
    if options.split or not any(file.split for file in files):
        return [file._replace(split=None) for file in files], names
    if not any(file.split == "train" for file in files):
        raise InputError(f"{root}: it has val or test scans, but no train subfolder or list; --split draws a new split")
    notes += _left_out([file.name for file in files if not file.split], "in no split")
    # Of two copies of a scan, the one that is read first is kept.
    return [file for split in reversed(SPLITS) for file in files if file.split == split], names


def _classes(parser: Parser, names: Names, ignored: list[Label], notes: list[str]) -> tuple[Taxonomy, np.ndarray]:
    found = [label for label in parser.labels.values() if label is not None]
    by_standard = not names and all(
        suffix in (".las", ".laz") and origin == LAS_FIELD for suffix, (origin, _) in parser.origins.items()
    )
    taxonomy, class_of = make_classes(found, names, ignored, LAS_CLASSES if by_standard else {})
    known = {*map(key, found), *map(key, names.values() if isinstance(names, dict) else names)}
    known |= {*LAS_CLASSES.values()} if by_standard else set()
    notes += [f"No point has the ignored label {word}." for word in ignored if key(word) not in known]
    if by_standard:
        hint = " To leave out the points that were never classified, add --ignore 0." if 0 in taxonomy.codes else ""
        notes.append(f"The class names are the LAS standard's; --classes gives others.{hint}")
    return taxonomy, np.array([UNLABELLED, *(class_of[key(label)] for label in found)], np.int16)


def _split(scans: Sequence[Parsed], options: ImportOptions) -> tuple[dict[str, list[Parsed]], str]:
    """The scans of each split, and how that came about."""
    splits = {split: members for split in SPLITS if (members := [scan for scan in scans if scan.file.split == split])}
    if not splits:
        shares = options.split or USUAL_SHARES
        return draw_split(
            scans, parse_shares(shares), options.seed
        ), f"drawn by file, {shares} with seed {options.seed}"
    if "train" in splits and "val" in splits:
        return splits, "the folder's own"
    splits |= draw_split(splits.get("train", []), parse_shares("90,10"), options.seed)
    in_order = {split: splits[split] for split in SPLITS if split in splits}
    return in_order, f"the folder's own, with a tenth of the training files drawn for val with seed {options.seed}"


def _left_out(names: Sequence[str], why: str) -> list[str]:
    more = f" and {len(names) - 3:,} more" if len(names) > 3 else ""
    return [f"Left out, being {why}: {', '.join(names[:3])}{more}."] if names else []


def _cautions(scans: Sequence[Parsed], up: str) -> list[str]:
    notes = []
    if 0 < sum(scan.colors for scan in scans) < len(scans):
        notes.append(f"Colours are not used: {next(scan.file.name for scan in scans if not scan.colors)} has none.")
    axis, count = Counter("xyz"[scan.flattest] for scan in scans).most_common(1)[0]
    if axis != up[-1] and count >= 0.8 * len(scans):
        notes.append(f"The scans are flattest along {axis}. If that is their vertical, add them with --up {axis}.")
    if any(len(scan.parts) > 1 for scan in scans):
        notes.append(f"A scan of over {geometry.PART_POINTS:,} points is cut into several samples, all in its split.")
    return notes
