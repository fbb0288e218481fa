"""Count FLOPs with fvcore, which needs to be shown our convolution as an operator of its own."""

import warnings
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor, nn

from sscn.analysis.meter import Cost, Meter, convolution_flops
from sscn.kernels.plain import Normalization, PlainBackend
from sscn.sparse.rules import RuleBook
from sscn.sparse.tensor import SparseTensor

with warnings.catch_warnings(action="ignore", category=FutureWarning):  # about TorchScript, in parts that we do not use
    from fvcore.nn import FlopCountAnalysis
    from fvcore.nn.jit_handles import get_shape

_LEFT_OUT = ("batch_norm", "upsample_nearest2d", "upsample_bilinear2d", "adaptive_avg_pool2d")


def count_cost(model: nn.Module, x: SparseTensor) -> Cost:
    """FLOPs and hidden values of `model(x)`, in all and per layer. It works on a copy of the model."""
    meter = Meter(model)
    analysis = FlopCountAnalysis(_OnSites(meter.model, x), x.values.detach())
    analysis.set_op_handle("sscn::convolution", _count_convolution, **{f"aten::{name}": None for name in _LEFT_OUT})
    analysis.unsupported_ops_warnings(False).uncalled_modules_warnings(False).tracer_warnings("none")
    with torch.no_grad():
        flops = analysis.by_module()
    layers = meter.cost.layers
    return Cost(tuple(replace(layer, flops=int(flops[f"model.{layer.name}".rstrip(".")])) for layer in layers))


@torch.library.custom_op("sscn::convolution", mutates_args=())
def _convolution(x: Tensor, weight: Tensor, sites: int, pairs: int) -> Tensor:
    return x.new_zeros(sites, weight.shape[2])


def _count_convolution(inputs: list[Any], outputs: list[Any]) -> int:
    _, in_planes, out_planes = get_shape(inputs[1])
    return convolution_flops(inputs[3].toIValue(), in_planes, out_planes)


class _ShapesOnly(PlainBackend):
    """Costs depend on the sites alone, so the trace skips the arithmetic. Each result still depends on its input,
    or the tracer would drop the layers before it."""

    def convolve(self, x: Tensor, weight: Tensor, rules: RuleBook, start: Tensor | None = None) -> Tensor:
        y = _convolution(x, weight, rules.outputs.site_count, rules.pair_count)
        return y if start is None else y.add_(start)

    def sum_pool(self, x: Tensor, rules: RuleBook) -> Tensor:
        return x.sum(0).expand(rules.outputs.site_count, -1)

    max_pool = sum_pool

    def normalize(self, x: Tensor, norm: Normalization) -> Tensor:
        return x


class _OnSites(nn.Module):
    """The tracer passes only tensors in and out."""

    def __init__(self, model: nn.Module, x: SparseTensor) -> None:
        super().__init__()
        self.model, self.sites = model, x.sites

    def forward(self, values: Tensor) -> Tensor:
        output = self.model(SparseTensor.on(self.sites, values, _ShapesOnly()))
        return output.values if isinstance(output, SparseTensor) else output
