"""The arithmetic in plain PyTorch: any device, any dtype. It defines what the other backends must compute."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from sscn.sparse.rules import RuleBook, Side


class Normalization(NamedTuple):
    """The state and settings of a batch norm. With `use_batch`, the running statistics are updated in place."""

    weight: Tensor
    bias: Tensor
    running_mean: Tensor
    running_var: Tensor
    use_batch: bool
    momentum: float
    eps: float
    relu: bool


class PlainBackend:
    def convolve(self, x: Tensor, weight: Tensor, rules: RuleBook, start: Tensor | None = None) -> Tensor:
        """`y[output] += x[input] @ weight[offset]` for every pair, from `start`: a bias, a residual, or zero."""
        y = x.new_zeros(rules.outputs.site_count, weight.shape[2])
        for matrix, (inputs, outputs) in zip(weight, _pairs(rules, x.device), strict=True):
            y.index_add_(0, outputs, (x.index_select(0, inputs) @ matrix).to(y.dtype))
        return y if start is None else y + start

    def sum_pool(self, x: Tensor, rules: RuleBook) -> Tensor:
        """`y[output] += x[input]` for every pair."""
        y = x.new_zeros(rules.outputs.site_count, x.shape[1])
        for inputs, outputs in _pairs(rules, x.device):
            y.index_add_(0, outputs, x.index_select(0, inputs))
        return y

    def max_pool(self, x: Tensor, rules: RuleBook) -> Tensor:
        """The maximum of the zero vector and the inputs. The first of equal values wins, and NaN always does."""
        y = x.new_zeros(rules.outputs.site_count, x.shape[1])
        for inputs, outputs in _pairs(rules, x.device):
            best, rival = y.index_select(0, outputs), x.index_select(0, inputs)
            y.index_copy_(0, outputs, torch.where((rival > best) | rival.isnan(), rival, best))
        return y

    def normalize(self, x: Tensor, norm: Normalization) -> Tensor:
        y = functional.batch_norm(
            x, norm.running_mean, norm.running_var, norm.weight, norm.bias, norm.use_batch, norm.momentum, norm.eps
        )
        return y.relu_() if norm.relu else y

    def concatenate(self, parts: Sequence[Tensor]) -> Tensor:
        return torch.cat(list(parts), dim=1)

    def point_loss(
        self, logits: Tensor, site_of_point: Tensor, labels: Tensor, ranges: Tensor, weight: float
    ) -> Tensor:
        """Cross-entropy of each point's site against the point's label, averaged over the labels that are not -1.

        It is `weight` times that over all classes, and the rest that over the site's own, `range(*ranges[site])`.
        """
        norms = logits.logsumexp(1)
        if weight < 1:
            classes = torch.arange(logits.shape[1], device=logits.device)
            foreign = (classes < ranges[:, :1]) | (classes >= ranges[:, 1:])
            norms = torch.lerp(logits.masked_fill(foreign, -torch.inf).logsumexp(1), norms, weight)
        sites, labels = site_of_point[labels >= 0], labels[labels >= 0]
        return (norms[sites] - logits[sites, labels]).sum() / max(len(labels), 1)


def _pairs(rules: RuleBook, device: torch.device) -> Iterator[tuple[Tensor, Tensor]]:
    return zip(rules.inputs.derived(_indices, device), rules.outputs.derived(_indices, device), strict=True)


def _indices(side: Side, device: torch.device) -> list[Tensor]:
    with torch.inference_mode(False):  # the rule book may be used for training later
        rows = torch.from_numpy(side.rows).to(device, torch.int64)
        return [rows[start : start + count] for start, count in zip(side.starts, side.counts, strict=True)]
