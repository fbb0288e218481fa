"""The CPU kernels as differentiable operations on tensors."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, from_numpy
from torch.autograd import Function
from torch.autograd.function import once_differentiable

from sscn.jit.buffers import as_floats, empty
from sscn.kernels.cpu import convolution, loss, normalization, pooling
from sscn.kernels.cpu.weight_gradient import weight_gradient
from sscn.kernels.plain import Normalization, PlainBackend
from sscn.sparse.rules import RuleBook


class NumbaBackend(PlainBackend):
    """Without gradients it goes round autograd, whose bookkeeping costs as much as a small layer."""

    def convolve(self, x: Tensor, weight: Tensor, rules: RuleBook, start: Tensor | None = None) -> Tensor:
        return (_Convolve.apply if torch.is_grad_enabled() else _convolve)(x.contiguous(), weight, rules, start)

    def sum_pool(self, x: Tensor, rules: RuleBook) -> Tensor:
        return _SumPool.apply(x, rules)

    def max_pool(self, x: Tensor, rules: RuleBook) -> Tensor:
        return _MaxPool.apply(x, rules)

    def normalize(self, x: Tensor, norm: Normalization) -> Tensor:
        if not torch.is_grad_enabled():
            return _normalize(x, norm)[0]
        return _Normalize.apply(x.contiguous(), norm.weight, norm.bias, norm)

    def concatenate(self, parts: Sequence[Tensor]) -> Tensor:
        return _Concatenate.apply(*parts)

    def point_loss(
        self, logits: Tensor, site_of_point: Tensor, labels: Tensor, ranges: Tensor, weight: float
    ) -> Tensor:
        return _PointLoss.apply(
            logits, *(part.contiguous().numpy() for part in (site_of_point, labels, ranges)), weight
        )


def _convolve(x: Tensor, weight: Tensor, rules: RuleBook, start: Tensor | None) -> Tensor:
    y = convolution.convolve(as_floats(x), as_floats(weight), rules, None if start is None else as_floats(start))
    return from_numpy(y).contiguous()


def _normalize(x: Tensor, norm: Normalization) -> tuple[Tensor, np.ndarray]:
    y = empty(*x.shape)
    weight, bias, mean, variance = map(as_floats, norm[:4])
    constants = normalization.forward(as_floats(x), weight, bias, mean, variance, *norm[4:], y)
    return from_numpy(y), constants


class _Convolve(Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, rules: RuleBook, start: Tensor | None) -> Tensor:
        ctx.save_for_backward(x, weight)
        ctx.rules, ctx.start_is_bias = rules, start is not None and start.ndim == 1
        return _convolve(x, weight, rules, start)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, incoming: Tensor) -> tuple[Tensor | None, ...]:
        x, weight = ctx.saved_tensors
        gradient, of_x, of_weight, of_start = as_floats(incoming), None, None, None
        if ctx.needs_input_grad[1]:
            of_weight = from_numpy(weight_gradient(as_floats(x), gradient, ctx.rules))
        if ctx.needs_input_grad[0]:
            of_x = from_numpy(convolution.convolve(gradient, as_floats(weight), ctx.rules.transposed(), transpose=True))
        if ctx.needs_input_grad[3]:
            of_start = incoming.sum(0) if ctx.start_is_bias else incoming
        return of_x, of_weight, None, of_start


class _SumPool(Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, rules: RuleBook) -> Tensor:
        ctx.rules = rules
        return from_numpy(pooling.sum_pool(as_floats(x), rules))

    @staticmethod
    def backward(ctx: Any, *incoming: Tensor) -> tuple[Tensor, None]:
        return _SumPool.apply(incoming[0], ctx.rules.transposed()), None


class _MaxPool(Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, rules: RuleBook) -> Tensor:
        y, ctx.winners = pooling.max_pool(as_floats(x), rules)
        ctx.count = len(x)
        return from_numpy(y)

    @staticmethod
    def backward(ctx: Any, *incoming: Tensor) -> tuple[Tensor, None]:
        with_zero_vector = incoming[0].new_zeros(ctx.count + 1, incoming[0].shape[1])
        return with_zero_vector.scatter_add_(0, from_numpy(ctx.winners).long(), incoming[0])[:-1], None


class _Normalize(Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, bias: Tensor, norm: Normalization) -> Tensor:
        y, ctx.constants = _normalize(x, norm)
        ctx.save_for_backward(x)
        ctx.use_batch, ctx.relu = norm.use_batch, norm.relu
        return y

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, incoming: Tensor) -> tuple[Tensor | None, ...]:
        x, of_x = as_floats(ctx.saved_tensors[0]), empty(*incoming.shape)
        of_weight, of_bias = normalization.backward(
            x, as_floats(incoming), ctx.constants, ctx.use_batch, ctx.relu, of_x
        )
        return from_numpy(of_x), from_numpy(of_weight), from_numpy(of_bias), None


class _Concatenate(Function):
    """torch's own, into our memory."""

    @staticmethod
    def forward(ctx: Any, *parts: Tensor) -> Tensor:
        ctx.widths = [part.shape[1] for part in parts]
        return torch.cat(parts, dim=1, out=from_numpy(empty(len(parts[0]), sum(ctx.widths))))

    @staticmethod
    def backward(ctx: Any, *incoming: Tensor) -> tuple[Tensor, ...]:
        return tuple(from_numpy(empty(*part.shape)).copy_(part) for part in incoming[0].split(ctx.widths, dim=1))


class _PointLoss(Function):
    @staticmethod
    def forward(ctx: Any, logits: Tensor, sites: Any, labels: Any, ranges: Any, weight: float) -> Tensor:
        gradient = empty(*logits.shape)
        value = loss.point_loss(as_floats(logits), sites, labels, ranges, weight, gradient)
        ctx.save_for_backward(from_numpy(gradient))
        return torch.tensor(value, dtype=logits.dtype)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, incoming: Tensor) -> tuple[Tensor | None, ...]:
        (gradient,) = ctx.saved_tensors
        return torch.mul(gradient, incoming, out=from_numpy(empty(*gradient.shape))), None, None, None, None
