"""Our U-Net and FCN, written with spconv's own layers as its documentation has them, and given our weights."""

from typing import Any

import spconv.pytorch as spconv
import torch
from spconv.pytorch import ops
from torch import Tensor, nn

from sscn.models import FCN, UNet
from sscn.models.blocks import ResidualBlock
from sscn.nn import BatchNorm, Convolution, Deconv, SparseConv


def allow_cpu_backward() -> None:
    """spconv's backward pass asks CUDA for a stream that it does not use on a CPU."""
    ops.get_current_stream = lambda: 0


def peer_input(coords: Tensor, features: Tensor, scales: int) -> Any:
    """spconv needs a grid that starts at 0 and that every halving divides."""
    cell, low, high = 2**scales, coords.amin(0), coords.amax(0)
    origin = low // cell * cell
    origin[0] = 0
    shape = ((high - origin) // cell + 1) * cell
    return spconv.SparseConvTensor(features, (coords - origin).int(), shape[1:].tolist(), int(high[0]) + 1)


class PeerUNet(nn.Module):
    def __init__(self, ours: UNet) -> None:
        super().__init__()
        self.net = spconv.SparseSequential(_layer(ours.stem, 0), _PeerScale(ours.body, 0), _layer(ours.activation, 0))
        self.classifier = _linear(ours.classifier)

    def forward(self, x: Any) -> Tensor:
        return self.classifier(self.net(x).features)


class PeerFCN(nn.Module):
    def __init__(self, ours: FCN) -> None:
        super().__init__()
        self.scales = nn.ModuleList(
            spconv.SparseSequential(_layer(entry, max(scale - 1, 0)), _layer(blocks, scale), _layer(activation, scale))
            for scale, (entry, blocks, activation) in enumerate(map(nn.Module.children, ours.scales))
        )
        self.classifiers = nn.ModuleList(map(_linear, ours.classifiers))

    def forward(self, x: Any) -> Tensor:
        logits = []
        for scale, classifier in zip(self.scales, self.classifiers, strict=True):
            x = scale(x)
            logits.append(classifier(x.features))
        total = logits.pop()
        while logits:
            # spconv has no unpooling. One gather, from its own rule book, is the fastest stand-in.
            rules = x.find_indice_pair(f"down{len(logits) - 1}")
            parent = torch.empty(len(logits[-1]), dtype=torch.int64)
            for offset, count in enumerate(rules.indice_pair_num.tolist()):
                parent[rules.indice_pairs[0, offset, :count]] = rules.indice_pairs[1, offset, :count].long()
            total = logits.pop().add_(total.index_select(0, parent))
        return total


class _PeerScale(spconv.SparseModule):
    def __init__(self, ours: Any, scale: int) -> None:
        super().__init__()
        self.before, self.is_last = _layer(ours.before, scale), ours.is_last
        if not self.is_last:
            inner = _PeerScale(ours.inner, scale + 1)
            self.deeper = spconv.SparseSequential(
                _layer(ours.down, scale), inner, _layer(ours.activation, scale), _layer(ours.up, scale)
            )
            self.after = _layer(ours.after, scale)

    def forward(self, x: Any) -> Any:
        x = self.before(x)
        if self.is_last:
            return x
        up = self.deeper(x)
        return self.after(up.replace_feature(torch.cat([x.features, up.features], dim=1)))


class _PeerResidual(spconv.SparseModule):
    def __init__(self, ours: ResidualBlock, scale: int) -> None:
        super().__init__()
        self.main = _layer(nn.Sequential(ours.first, ours.activation, ours.convolution), scale)
        self.shortcut = _linear(ours.shortcut) if isinstance(ours.shortcut, Convolution) else nn.Identity()

    def forward(self, x: Any) -> Any:
        y = self.main(x)
        return y.replace_feature(y.features + self.shortcut(x.features))


def _layer(ours: nn.Module, scale: int) -> nn.Module:
    if isinstance(ours, ResidualBlock):
        return _PeerResidual(ours, scale)
    if isinstance(ours, BatchNorm):
        norm = nn.BatchNorm1d(ours.planes, ours.eps)
        norm.load_state_dict(ours.state_dict(), strict=False)
        return spconv.SparseSequential(norm, nn.ReLU(inplace=True))
    if not isinstance(ours, Convolution):
        return spconv.SparseSequential(*(_layer(part, scale) for part in ours.children()))
    sizes = ours.in_planes, ours.out_planes, ours.window.size
    if isinstance(ours, Deconv):
        layer = spconv.SparseInverseConv3d(*sizes, bias=False, indice_key=f"down{scale}")
    elif isinstance(ours, SparseConv):
        layer = spconv.SparseConv3d(*sizes, stride=2, bias=False, indice_key=f"down{scale}")
    else:
        layer = spconv.SubMConv3d(*sizes, bias=False, indice_key=f"ssc{scale}")
    layer.weight.data.copy_(ours.weight.permute(2, 0, 1).reshape(layer.weight.shape))
    return layer


def _linear(ours: Any) -> nn.Linear:
    linear = nn.Linear(ours.in_planes, ours.out_planes, bias=ours.bias is not None)
    linear.load_state_dict(ours.state_dict() | {"weight": ours.weight[0].T})
    return linear
