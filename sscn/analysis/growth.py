"""How the active sites spread through a stack of dense, SC or SSC layers, and what each layer costs.

The sparse layers' sites and costs are read off the engine's rule books. A dense layer has none: it computes everywhere.
"""

from dataclasses import dataclass

import numpy as np

from sscn.analysis.grids import Site
from sscn.analysis.meter import convolution_flops
from sscn.analysis.stack import Stack
from sscn.sparse.rules import RuleBook
from sscn.sparse.sites import Sites
from sscn.sparse.window import Window

OPERATORS = ("Dense", "SC", "SSC")
NEVER = 255
"""In a grid of layer numbers, a site that has none. It is above them all."""


@dataclass(frozen=True)
class Layer:
    window: Window
    woken_by: np.ndarray
    """The output grid: the layer that first made each site active, 0 for the input, or `NEVER`."""
    sites: Sites | None
    """Of the output. A dense layer has neither these nor rules."""
    rules: RuleBook | None = None
    flops: int = 0
    memory: int = 0

    @property
    def active_count(self) -> int:
        return int(np.count_nonzero(self.woken_by != NEVER))

    def row_of(self, site: Site) -> int | None:
        """Its number in the rule books, if it is active and the layer is sparse."""
        if self.sites is None or self.woken_by[site] == NEVER:
            return None
        return int(np.equal(self.sites.coords[1:].T, site).all(axis=1).argmax())


@dataclass(frozen=True)
class Growth:
    operator: str
    planes: int
    layers: list[Layer]
    """The first stands for the input, so that the layers are numbered from 1."""

    def scale(self, number: int) -> int:
        """How many input sites lie along the edge of one site of this layer."""
        return len(self.layers[0].woken_by) // len(self.layers[number].woken_by)

    def site_above(self, site: Site, number: int) -> Site:
        """This layer's site that covers an input site."""
        return tuple(position // self.scale(number) for position in site)


def grow(inputs: np.ndarray, stack: Stack, operator: str) -> Growth:
    """`inputs` is a square or cubic grid of booleans. SC stays within it, so that it compares with the dense layers."""
    sites = Sites.from_rows(np.argwhere(inputs[None]))
    layers = [Layer(Window(1, 1, 0), np.where(inputs, 0, NEVER).astype(np.uint8), sites)]
    for stride in stack.strides(len(inputs)):
        earlier = layers[-1].woken_by
        window = Window.checked(stack.kernel_size, 1, None, earlier.shape) if stride == 1 else Window(2, 2, 0)
        woken_by = _earliest_in_blocks(earlier, stride)
        if operator == "Dense":
            np.minimum(woken_by, len(layers), out=woken_by)
            count, pairs, rules = woken_by.size, woken_by.size * window.offset_count(inputs.ndim), None
        else:
            keeps_sites = operator == "SSC" and stride == 1
            sites, rules = (sites, sites.neighbours(window.size)) if keeps_sites else sites.through(window)
            woken_by[*sites.coords[1:]] = np.minimum(woken_by[*sites.coords[1:]], len(layers))
            count, pairs = len(sites), rules.pair_count
        flops = convolution_flops(pairs, stack.planes, stack.planes)
        layers.append(Layer(window, woken_by, None if rules is None else sites, rules, flops, count * stack.planes))
    return Growth(operator, stack.planes, layers)


def _earliest_in_blocks(woken_by: np.ndarray, edge: int) -> np.ndarray:
    """A coarse site is as old as the oldest site under it."""
    blocks = woken_by.reshape((len(woken_by) // edge, edge) * woken_by.ndim)
    return blocks.min(axis=tuple(range(1, blocks.ndim, 2)))
