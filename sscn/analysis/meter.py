"""Count a network's cost while it runs, by the paper's rules.

A multiply-add is one FLOP, and memory is the number of hidden values. Both are summed over the convolutions and
hidden linear maps. Batch norm, pooling and the classifier are left out.
"""

import copy
import math
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from torch import nn
from torch.nn.modules.conv import _ConvNd

from sscn.nn import Classifier, Convolution
from sscn.sparse.tensor import SparseTensor


@dataclass(frozen=True)
class LayerCost:
    name: str
    kind: str
    in_planes: int
    out_planes: int
    sites: int  # of the output
    flops: int
    parameters: int

    @property
    def activations(self) -> int:
        return self.sites * self.out_planes


@dataclass(frozen=True)
class Cost:
    layers: tuple[LayerCost, ...]

    @property
    def flops(self) -> int:
        return sum(layer.flops for layer in self.layers)

    @property
    def activations(self) -> int:
        return sum(layer.activations for layer in self.layers)


def convolution_flops(pairs: int, in_planes: int, out_planes: int) -> int:
    return pairs * in_planes * out_planes


def parameter_count(module: nn.Module) -> int:
    """Of those that are trained."""
    return sum(int(parameter.numel()) for parameter in module.parameters() if parameter.requires_grad)


def counted_layers(model: nn.Module) -> dict[str, Any]:
    return {
        name: module
        for name, module in model.named_modules()
        if isinstance(module, _ConvNd | nn.Linear) or (isinstance(module, Convolution) and module.counted)
    }


class Meter:
    """`meter.model` is a copy of the model, in evaluation mode. `meter.cost` adds up every call of it."""

    def __init__(self, model: nn.Module) -> None:
        self.model = copy.deepcopy(model).eval()
        self._layers: dict[str, LayerCost] = {}
        self._has_classifier = any(isinstance(module, Classifier) for module in self.model.modules())
        for name, module in counted_layers(self.model).items():
            module.register_forward_hook(partial(self._record, name))

    @property
    def cost(self) -> Cost:
        layers = tuple(self._layers.values())
        ends_in_linear_classifier = not self._has_classifier and layers and layers[-1].kind == "Linear"
        return Cost(layers[:-1] if ends_in_linear_classifier else layers)

    def _record(self, name: str, module: Any, inputs: tuple[Any, ...], output: Any) -> None:
        if isinstance(output, SparseTensor):
            planes, sites = (module.in_planes, module.out_planes), len(output)
            flops = convolution_flops(module.connect(*(x.sites for x in inputs))[1].pair_count, *planes)
        elif isinstance(module, nn.Linear):
            planes, sites = (module.in_features, module.out_features), _positions(output, module.out_features)
            flops = convolution_flops(sites, *planes)
        else:
            planes, sites = (module.in_channels, module.out_channels), _positions(output, module.out_channels)
            windows = _positions(inputs[0], module.in_channels) if module.transposed else sites
            flops = convolution_flops(windows * math.prod(module.kernel_size), *planes) // module.groups
        so_far = self._layers.get(name) or LayerCost(
            name, type(module).__name__, *planes, 0, 0, parameter_count(module)
        )
        self._layers[name] = replace(so_far, sites=so_far.sites + sites, flops=so_far.flops + flops)


def _positions(tensor: Any, planes: int) -> int:
    return int(tensor.numel()) // planes
