"""What a network's layers cost as SSC, as SC and as dense convolutions, from the sites alone.

Nothing is run, so a twin may be far larger than the memory. Where it exists as a network, `count_cost` agrees.
"""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

from torch import nn

from sscn.analysis.meter import Cost, LayerCost, convolution_flops, counted_layers, parameter_count
from sscn.nn import Convolution, Deconv
from sscn.sparse.sites import Sites
from sscn.sparse.window import Window

Step = Literal["convolution", "pointwise", "down", "up"]

MAX_SC_SITES = 1_000_000
_HALVE = Window.checked(2, 2, 0)


class Layer(NamedTuple):
    name: str
    step: Step
    size: int  # of the kernel
    scale: int  # the halvings between the input and this layer's output
    reach: int  # the width, in input voxels, of the box that can affect one output site
    in_planes: int
    out_planes: int
    parameters: int

    def costing(self, sites: int, pairs: int) -> LayerCost:
        planes = self.in_planes, self.out_planes
        return LayerCost(self.name, self.step, *planes, sites, convolution_flops(pairs, *planes), self.parameters)


def layers_of(network: nn.Module) -> list[Layer]:
    """Our networks register their layers in the order in which they run."""
    layers, scale, reach = [], 0, 1
    for name, module in counted_layers(network).items():
        if isinstance(module, Convolution):
            planes, (size, stride, *_) = (module.in_planes, module.out_planes), module.window
        else:
            planes, size, stride = (module.in_channels, module.out_channels), module.kernel_size[0], module.stride[0]
        step: Step = "down" if stride > 1 else "convolution" if size > 1 else "pointwise"
        if isinstance(module, Deconv | nn.ConvTranspose2d | nn.ConvTranspose3d):
            step, scale = "up", scale - 1
        else:
            reach, scale = reach + (size - 1) * 2**scale, scale + (step == "down")
        layers.append(Layer(name, step, size, scale, reach, *planes, parameter_count(module)))
    return layers


def sparse_cost(
    layers: Sequence[Layer], sites: Sites, dilating: bool = False, extent: Sequence[int] | None = None
) -> Cost:
    """SC stays within `extent`, if there is one. Its cost ends where a layer would read over `MAX_SC_SITES`."""
    costs, finer = [], []
    for layer in layers:
        pairs = len(sites)
        if layer.step == "down":
            finer.append(sites)
            sites = sites.through(_HALVE)[0]
        elif layer.step == "up":
            pairs = len(sites := finer.pop())
        elif layer.step == "convolution" and not dilating:
            pairs = sites.neighbours(layer.size).pair_count
        elif layer.step == "convolution":
            if len(sites) > MAX_SC_SITES:
                break
            bounds = None if extent is None else _halved(extent, layer.scale)
            coords, rules = Window.checked(layer.size, 1, None, bounds).connect(sites.coords)
            sites, pairs = Sites(coords), rules.pair_count  # not `through`, which would keep every rule book
        costs.append(layer.costing(len(sites), pairs))
    return Cost(tuple(costs))


def dense_cost(layers: Sequence[Layer], extent: Sequence[int]) -> Cost:
    def cells(scale: int) -> int:
        return math.prod(_halved(extent, scale))

    windows = (cells(layer.scale + (layer.step == "up")) for layer in layers)
    return Cost(
        tuple(
            layer.costing(cells(layer.scale), count * layer.size ** len(extent))
            for layer, count in zip(layers, windows, strict=True)
        )
    )


def _halved(extent: Sequence[int], times: int) -> list[int]:
    return [-(-side // 2**times) for side in extent]
