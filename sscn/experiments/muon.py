"""Muon (Jordan et al., 2024) for the hidden convolutions, and AdamW for the rest.

`torch.optim.Muon` takes only matrices, and works in bfloat16, which most CPUs emulate.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

from sscn.nn import Convolution

_MOMENTUM = 0.9
_A, _B, _C = 3.4445, -4.7750, 2.0315  # the published Newton-Schulz coefficients


class Muon(torch.optim.Optimizer):
    """Steps along the orthogonalised momentum, scaled to AdamW's size so that the two can share a learning rate."""

    def __init__(self, weights: Iterable[Tensor], weight_decay: float) -> None:
        super().__init__(weights, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        for weight in group["params"]:
            if "momentum" not in self.state[weight]:
                self.state[weight]["momentum"] = torch.zeros_like(weight)
            momentum = self.state[weight]["momentum"].lerp_(weight.grad, 1 - _MOMENTUM)
            ahead = weight.grad.lerp_(momentum, _MOMENTUM)
            # Our convolutions have their output planes last, and torch's first.
            matrix = ahead.flatten(0, 1) if ahead.ndim == 3 else ahead.flatten(1)
            size = 0.2 * group["lr"] * max(matrix.shape) ** 0.5
            weight.mul_(1 - group["lr"] * group["weight_decay"])
            weight.sub_(orthogonalised(matrix).reshape(weight.shape), alpha=size)


def hidden_weights(network: nn.Module) -> list[Tensor]:
    kinds = (Convolution, nn.Conv2d, nn.Conv3d, nn.ConvTranspose2d, nn.ConvTranspose3d)
    return [part.weight for part in network.modules() if isinstance(part, kinds) and getattr(part, "counted", True)]


def orthogonalised(matrix: Tensor) -> Tensor:
    """The matrix with its singular values brought near 1. The iteration runs on the small Gram matrix."""
    if matrix.shape[0] < matrix.shape[1]:
        return orthogonalised(matrix.T).T
    gram = matrix.T @ matrix
    scale = gram.norm().clamp_(min=1e-30)
    gram /= scale
    total = None
    for remaining in range(3, -1, -1):
        factor = torch.addmm(gram, gram, gram, beta=_B, alpha=_C)
        factor.diagonal().add_(_A)
        total = factor * scale.rsqrt() if total is None else total @ factor
        if remaining:
            gram = factor @ gram @ factor
    assert total is not None
    return matrix @ total
