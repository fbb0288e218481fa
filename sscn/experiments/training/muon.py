"""Muon (Jordan et al., 2024) for the hidden convolutions, and AdamW for the rest.

`torch.optim.Muon` takes only matrices, and works in bfloat16, which most CPUs emulate.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

from sscn.nn import Convolution

_MOMENTUM = 0.9
# A dead plane's momentum would decay into subnormal numbers, which make a step ten times slower on Intel processors.
_NEGLIGIBLE = 1e-12
_A, _B, _C = 3.4445, -4.7750, 2.0315  # the published Newton-Schulz coefficients


class Muon(torch.optim.Optimizer):
    """Steps along the orthogonalised momentum, scaled to AdamW's size so that the two can share a learning rate."""

    def __init__(self, weights: Iterable[Tensor], weight_decay: float) -> None:
        super().__init__(weights, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        weights, gradients = group["params"], [weight.grad for weight in group["params"]]
        for weight in weights:
            if "momentum" not in self.state[weight]:
                self.state[weight]["momentum"] = torch.zeros_like(weight)
        momenta = [self.state[weight]["momentum"] for weight in weights]
        torch._foreach_lerp_(momenta, gradients, 1 - _MOMENTUM)
        for momentum in momenta:
            torch.hardshrink(momentum, _NEGLIGIBLE, out=momentum)
        torch._foreach_lerp_(gradients, momenta, _MOMENTUM)
        # Small operations cost more to call than to do, so matrices of one width go through the iteration together.
        by_width = defaultdict(list)
        for weight, gradient in zip(weights, gradients, strict=True):
            by_width[min(_tall(weight).shape)].append((_tall(weight), _tall(gradient)))
        for members in by_width.values():
            factors = whitening(torch.stack([ahead.T @ ahead for _, ahead in members]))
            for (matrix, ahead), factor in zip(members, factors, strict=True):
                size = 0.2 * group["lr"] * matrix.shape[0] ** 0.5
                matrix.addmm_(ahead, factor, beta=1 - group["lr"] * group["weight_decay"], alpha=-size)


def hidden_weights(network: nn.Module) -> list[Tensor]:
    kinds = (Convolution, nn.Conv2d, nn.Conv3d, nn.ConvTranspose2d, nn.ConvTranspose3d)
    return [part.weight for part in network.modules() if isinstance(part, kinds) and getattr(part, "counted", True)]


def whitening(grams: Tensor) -> Tensor:
    """For each `m.T @ m` of a batch, the `w` with which the singular values of `m @ w` are all near 1."""
    scales = torch.linalg.vector_norm(grams, dim=(1, 2), keepdim=True).clamp_(min=1e-30)
    grams, total = grams / scales, None
    for remaining in range(3, -1, -1):
        factors = torch.baddbmm(grams, grams, grams, beta=_B, alpha=_C)
        factors.diagonal(dim1=1, dim2=2).add_(_A)
        total = factors * scales.rsqrt() if total is None else total.bmm(factors)
        if remaining:
            grams = factors.bmm(grams).bmm(factors)
    assert total is not None
    return total


def _tall(weight: Tensor) -> Tensor:
    """A view as a matrix with no more columns than rows. Our weights have their output planes last, torch's first."""
    matrix = weight.view(-1, weight.shape[2]) if weight.ndim == 3 else weight.view(weight.shape[0], -1)
    return matrix.T if matrix.shape[0] < matrix.shape[1] else matrix
