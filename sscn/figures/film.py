"""The dilation film: for each layer, a picture and the counts of dense, SC and SSC. The player and the GIF show it."""

import base64
import zlib
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np

from sscn.analysis.grids import Site
from sscn.analysis.growth import NEVER, OPERATORS, Growth, grow
from sscn.analysis.receptive_field import first_reached_by
from sscn.analysis.site_window import SiteWindow, window_at
from sscn.analysis.stack import Stack
from sscn.figures.palette import layer_colors
from sscn.figures.scene import bare_layout

# A picture is a grid of these codes. The input's is followed by one for each layer.
EMPTY, ACTIVE_NOW, OUT_OF_REACH, INPUT = range(4)
_FIXED_COLORS = ("#00000000", "#8c96a340", "#8c96a3", "#35aee8")
_LINE_COLORS = {"Dense": "#8c96a3", "SC": "#e8743b", "SSC": "#1f8fd0"}
_ROLES = {"Dense": "computes everywhere", "SC": "wakes its neighbours", "SSC": "keeps the input's sites"}
_EYE = (1.0, -1.55, 0.75)


@dataclass(frozen=True)
class Shot:
    """One operator after one layer."""

    picture: np.ndarray
    sites: int
    flops: int
    """Of all layers so far, as is `memory`."""
    memory: int
    window: SiteWindow | None
    reach: int | None
    """How many active inputs the chosen site depends on."""


@dataclass(frozen=True)
class Film:
    stack: Stack
    inputs: np.ndarray
    site: Site | None
    shows_field: bool
    is_cut_open: bool
    captions: list[str]
    scales: list[int]
    shots: dict[str, list[Shot]]

    @property
    def colors(self) -> list[str]:
        """For each code."""
        return [*_FIXED_COLORS, *layer_colors(self.stack.depth)]


def make_film(
    inputs: np.ndarray, stack: Stack, site: Site | None = None, *, show_field: bool = False, cut_open: bool = False
) -> Film:
    """Sites are coloured by the layer that woke them or, with `show_field`, by the first at which `site` sees them.

    `cut_open` takes off all but the input's sites in front of `site`, or of the middle.
    """
    shots = {}
    for operator in OPERATORS:
        growth = grow(inputs, stack, operator)
        shots[operator] = _shots(growth, site, show_field)
        if cut_open:
            for shot in shots[operator]:
                _cut(shot.picture, inputs, site[-1] if site else (len(inputs) - 1) // 2)
    numbers = range(stack.depth + 1)
    captions = [_caption(growth, number) for number in numbers]
    scales = [growth.scale(number) for number in numbers]
    return Film(stack, inputs, site, show_field, cut_open, captions, scales, shots)


def _shots(growth: Growth, site: Site | None, show_field: bool) -> list[Shot]:
    inputs = growth.layers[0].woken_by == 0
    reached = first_reached_by(growth, site) if site else None
    flops = list(accumulate(layer.flops for layer in growth.layers))
    memory = list(accumulate(layer.memory for layer in growth.layers))
    shots = []
    for number, layer in enumerate(growth.layers):
        if show_field and reached is not None:
            picture = _field_picture(growth, reached, number)
        else:
            picture = np.where(layer.woken_by == NEVER, np.uint8(EMPTY), layer.woken_by + INPUT)
        window = window_at(growth, site, number) if site and number else None
        reach = None if reached is None else int(np.count_nonzero(reached[inputs] <= number))
        shots.append(Shot(picture, layer.active_count, flops[number], memory[number], window, reach))
    return shots


def _field_picture(growth: Growth, reached: np.ndarray, number: int) -> np.ndarray:
    """On the input grid. In 2D the layer's own sites lie faintly behind it; in 3D they would hide it."""
    picture = np.full_like(reached, EMPTY)
    if picture.ndim == 2:
        picture[enlarged(growth.layers[number].woken_by != NEVER, growth.scale(number))] = ACTIVE_NOW
    picture[growth.layers[0].woken_by == 0] = OUT_OF_REACH
    return np.where(reached <= number, reached + INPUT, picture)


def enlarged(picture: np.ndarray, times: int) -> np.ndarray:
    for axis in range(picture.ndim):
        picture = picture.repeat(times, axis)
    return picture


def _cut(picture: np.ndarray, inputs: np.ndarray, last_kept: int) -> None:
    front = np.s_[..., last_kept * len(picture) // len(inputs) + 1 :]
    kept = inputs[front] if picture.shape == inputs.shape else picture[front] == INPUT
    picture[front] *= kept


def _caption(growth: Growth, number: int) -> str:
    layer, dim = growth.layers[number], growth.layers[0].woken_by.ndim
    grid, kernel = (" × ".join([str(edge)] * dim) for edge in (len(layer.woken_by), layer.window.size))
    if number == 0:
        return f"Input: a grid of {grid}"
    return f"Layer {number}: {kernel}" + (f", stride 2, to {grid}" if layer.window.stride > 1 else "")


def for_player(film: Film) -> dict[str, Any]:
    """The film as JSON values. The player only draws them."""
    return {
        "dim": film.inputs.ndim,
        "size": len(film.inputs),
        "site": film.site,
        "showsField": film.shows_field,
        "isCutOpen": film.is_cut_open,
        "planes": film.stack.planes,
        "codes": {"activeNow": ACTIVE_NOW, "outOfReach": OUT_OF_REACH, "input": INPUT},
        "colors": film.colors,
        "captions": film.captions,
        "scales": film.scales,
        "inputs": _packed(film.inputs),
        "layout": bare_layout(_EYE),
        "operators": [
            {"name": name, "role": _ROLES[name], "color": _LINE_COLORS[name], "shots": list(map(_shot_values, shots))}
            for name, shots in film.shots.items()
        ],
    }


def _shot_values(shot: Shot) -> dict[str, Any]:
    values = vars(shot) | {"picture": _packed(shot.picture), "size": len(shot.picture)}
    if shot.window:
        active = shot.window.active
        values["window"] = vars(shot.window) | {"size": len(active), "active": active.ravel().tolist()}
    return values


def _packed(grid: np.ndarray) -> str:
    return base64.b64encode(zlib.compress(grid.tobytes(), 1)).decode()
