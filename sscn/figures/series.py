"""How the points of a trade-off plot fall into series: Figure 5's three views, by family, or by any setting."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sscn.experiments.comparison.results import Point, Result
from sscn.figures.palette import class_color

_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "triangle-down", "star", "hexagon")
# Those class colours that stand out as thin lines, on both themes.
_COLORS = tuple(map(class_color, (0, 1, 14, 3, 32, 21, 34, 12)))
_FAMILIES = {
    "ssc-fcn": "FCN",
    "ssc-unet": "U-Net",
    "ssc-c3": "C3",
    "sc-fcn": "SC FCN",
    "dense-3d": "dense 3D",
    "multiview-2d": "2D multi-view",
    "shape-context": "shape context",
    "dense-2d": "dense 2D",
}


class Series(NamedTuple):
    place: int
    """In the legend. It also sets the colour and the symbol."""
    name: str

    @property
    def color(self) -> str:
        return _COLORS[self.place] if self.place < len(_COLORS) else class_color(self.place)

    @property
    def symbol(self) -> str:
        return _SYMBOLS[self.place % len(_SYMBOLS)]


def in_series(points: Sequence[Point], by: str) -> dict[Series, list[Point]]:
    """`by` is family, method, architecture, scale, or a setting's key. Architecture and scale leave out baselines."""
    if by in ("architecture", "scale"):
        points = [point for point in points if is_sscn(point.first.config.model.family)]
    if by in ("family", "method", "architecture"):
        series = [family_series(point.first.config.model.family, by) for point in points]
    else:
        names = [_scale(point.first) if by == "scale" else f"{by} = {point.first.settings[by]}" for point in points]
        places = {name: place for place, name in enumerate(sorted(set(names), key=_numbers_in_order))}
        series = [Series(places[name], name) for name in names]
    groups = defaultdict(list)
    for one, point in zip(series, points, strict=True):
        groups[one].append(point)
    return {one: groups[one] for one in sorted(groups)}


def family_series(family: str, by: str) -> Series:
    if by == "method" and is_sscn(family):
        return Series(0, "SSCN")
    place = [*_FAMILIES, family].index(family)
    return Series(place, family if by == "family" else _FAMILIES.get(family, family))


def is_sscn(family: str) -> bool:
    return family.startswith("ssc-")


def _scale(result: Result) -> str:
    given = result.config.input
    return f"S = {given.scale}" if given.layout == "sphere" else f"{given.layout}, voxels of {given.voxel_size:g}"


def _numbers_in_order(name: str) -> list[float | str]:
    parts = re.split(r"(\d+(?:\.\d+)?(?:e-\d+)?)", name)
    return [float(part) if index % 2 else part for index, part in enumerate(parts)]
