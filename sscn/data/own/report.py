"""The report on a user's own data set, for the command line and the page alike."""

from statistics import median
from typing import NamedTuple

from sscn.data.own.survey import Survey
from sscn.data.taxonomy import Taxonomy

_RARE = 0.001  # of the training points


class Table(NamedTuple):
    headers: tuple[str, ...]
    rows: list[tuple[str, ...]]


class Report(NamedTuple):
    facts: list[str]
    classes: Table
    scans: Table
    notes: list[str]


def report_on(survey: Survey, taxonomy: Taxonomy) -> Report:
    points, dropped = sum(scan.points for scan in survey.scans), sum(scan.dropped for scan in survey.scans)
    unlabelled = points - sum(map(sum, survey.class_points.values()))
    facts = [
        f"{len(survey.scans):,} scans with {points:,} points, {unlabelled:,} of them unlabelled or ignored"
        + (f"; {dropped:,} invalid ones were dropped." if dropped else "."),
        f"Labels: {survey.labels_from}. Up: {survey.up}. Units: {survey.units}. "
        f"Colours: {'yes' if survey.colors else 'no'}.",
        f"Split: {survey.split_from}.",
        f"Suggested voxel size: {survey.voxel_size:g} m.",
    ]
    return Report(facts, _classes(survey, taxonomy), _scans(survey), [*_imbalances(survey, taxonomy), *survey.notes])


def _classes(survey: Survey, taxonomy: Taxonomy) -> Table:
    totals = [sum(counts) for counts in zip(*survey.class_points.values(), strict=True)]
    rows = [
        (name, str(code), f"{total / sum(totals):.1%}", *(f"{counts[at]:,}" for counts in survey.class_points.values()))
        for at, (name, code, total) in enumerate(zip(taxonomy.classes, taxonomy.codes, totals, strict=True))
    ]
    return Table(("class", "code", "share", *(f"{split} points" for split in survey.class_points)), rows)


def _scans(survey: Survey) -> Table:
    measures: dict[str, list[float]] = {
        "points": [scan.points for scan in survey.scans],
        **{f"{side}, m": [s.extent[at] for s in survey.scans] for at, side in enumerate(("width", "depth", "height"))},
        "points per square metre": [scan.density for scan in survey.scans],
        "voxel size, m": [scan.voxel_size for scan in survey.scans],
    }
    rows = [(name, *map(_number, (min(values), median(values), max(values)))) for name, values in measures.items()]
    return Table(("per scan", "least", "median", "most"), rows)


def _imbalances(survey: Survey, taxonomy: Taxonomy) -> list[str]:
    train, val = survey.class_points["train"], survey.class_points["val"]
    groups = {
        "Not in the training scans, so they cannot be learnt": [count == 0 for count in train],
        f"Under {_RARE:.1%} of the training points, so hard to learn": [0 < n < _RARE * sum(train) for n in train],
        "Not in the validation scans, so the score says little of them": [
            t > v == 0 for t, v in zip(train, val, strict=True)
        ],
    }
    named = {
        what: [name for name, hit in zip(taxonomy.classes, hits, strict=True) if hit] for what, hits in groups.items()
    }
    return [f"{what}: {', '.join(names)}." for what, names in named.items() if names]


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
