"""The inputs on which a site truly depends. In a sparse network that is less than the box that its windows span."""

import numpy as np

from sscn.analysis.grids import Site
from sscn.analysis.growth import NEVER, Growth


def first_reached_by(growth: Growth, site: Site) -> np.ndarray:
    """The input grid: for each site, the first layer whose output above `site` depends on it, or `NEVER`.

    A field only grows, so the receptive field after `n` layers is where this is at most `n`.
    """
    reached = np.full_like(growth.layers[0].woken_by, NEVER)
    follow = _follow_windows if growth.operator == "Dense" else _follow_rule_books
    follow(growth, site, reached)
    return reached


def _follow_rule_books(growth: Growth, site: Site, reached: np.ndarray) -> None:
    """One pass from the last layer to the input serves every layer: each joins it with its own number."""
    first = np.full(growth.layers[-1].active_count, NEVER, np.uint8)
    for number, layer in reversed(list(enumerate(growth.layers))):
        if (row := layer.row_of(growth.site_above(site, number))) is not None:
            first[row] = number
        if layer.rules is None:
            reached[layer.woken_by == 0] = first  # rows are in row-major order
            return
        before = np.full(layer.rules.inputs.site_count, NEVER, np.uint8)
        for inputs, outputs in layer.rules.pairs():
            before[inputs] = np.minimum(before.take(inputs), first.take(outputs))
        first = before


def _follow_windows(growth: Growth, site: Site, reached: np.ndarray) -> None:
    for number in reversed(range(len(growth.layers))):
        low = high = np.array(growth.site_above(site, number))
        for layer in growth.layers[number:0:-1]:
            size, stride, padding, _ = layer.window
            low, high = low * stride - padding, high * stride - padding + size - 1
        reached[*map(slice, low.clip(0), high + 1)] = number
