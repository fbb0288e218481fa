"""One site of one layer, as in the paper's Figure 3 and Table 2: its window, its rules and its cost."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sscn.analysis.grids import Site
from sscn.analysis.growth import NEVER, Growth
from sscn.analysis.meter import convolution_flops
from sscn.sparse.rules import RuleBook


class Rule(NamedTuple):
    offset: int
    input_row: int
    output_row: int


@dataclass(frozen=True)
class SiteWindow:
    corner: Site
    """The window's lowest site, on the layer's input grid. In the padding it is negative."""
    active: np.ndarray
    """Booleans in the window's shape: which inputs are active."""
    is_computed: bool
    rules: list[Rule]
    """The rule book's pairs that write this site. A dense layer has none."""
    flops: int
    memory: int


def window_at(growth: Growth, site: Site, number: int) -> SiteWindow:
    """What layer `number`, from 1, does at its site above the input's `site`."""
    layer, output = growth.layers[number], growth.site_above(site, number)
    size, stride, padding, _ = layer.window
    padded = np.pad(growth.layers[number - 1].woken_by != NEVER, padding)
    active = padded[*(slice(position * stride, position * stride + size) for position in output)]
    is_computed = bool(layer.woken_by[output] != NEVER)
    row = layer.row_of(output)
    rules = [] if row is None or layer.rules is None else _rules_into(layer.rules, row)
    pairs = active.size if layer.rules is None else len(rules)
    return SiteWindow(
        tuple(position * stride - padding for position in output),
        active,
        is_computed,
        rules,
        convolution_flops(pairs, growth.planes, growth.planes),
        growth.planes * is_computed,
    )


def _rules_into(rules: RuleBook, row: int) -> list[Rule]:
    found = []
    for offset, (inputs, outputs) in enumerate(rules.pairs()):
        at = outputs.searchsorted(np.int32(row))  # any other type would convert the whole list
        if at < len(outputs) and outputs[at] == row:
            found.append(Rule(offset, int(inputs[at]), row))
    return found
