"""spconv's convolution over our rule books, used only in the ways in which it is right.

On a CPU its scatter races with more than one thread, and its backward pass and its pooling ask for CUDA. So there
it does inference on one thread, and plain PyTorch does the rest.
"""

from contextlib import nullcontext

import numpy as np
import torch
from spconv.core import ConvAlgo
from spconv.pytorch.functional import indice_conv
from threadpoolctl import ThreadpoolController
from torch import Tensor

from sscn.kernels.plain import PlainBackend
from sscn.sparse.rules import RuleBook, Side

_THREAD_POOLS = ThreadpoolController()


class SpconvBackend(PlainBackend):
    def convolve(self, x: Tensor, weight: Tensor, rules: RuleBook, start: Tensor | None = None) -> Tensor:
        learning = torch.is_grad_enabled() and (x.requires_grad or weight.requires_grad)
        if rules.pair_count == 0 or x.dtype != torch.float32 or not (x.is_cuda or (x.is_cpu and not learning)):
            return super().convolve(x, weight, rules, start)
        pairs = torch.stack([side.derived(_padded_rows, x.device) for side in rules])
        counts = torch.from_numpy(rules.inputs.counts).to(x.device, torch.int32)
        filters = weight.permute(2, 0, 1).contiguous()
        torch.get_num_threads()  # torch sets a thread's limit on first use, which would undo ours
        with _THREAD_POOLS.limit(limits=1, user_api="openmp") if x.is_cpu else nullcontext():
            y = indice_conv(x.contiguous(), filters, pairs, counts, rules.outputs.site_count, ConvAlgo.Native)
        return y if start is None else y + start


def _padded_rows(side: Side, device: torch.device) -> Tensor:
    table = np.full((len(side.counts), side.counts.max()), -1, np.int32)
    for padded, rows in zip(table, side, strict=True):
        padded[: len(rows)] = rows
    return torch.from_numpy(table).to(device)
