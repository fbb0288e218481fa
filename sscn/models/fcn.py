"""The fully convolutional network, and C3, which is its first scale alone."""

from collections.abc import Sequence
from itertools import pairwise

from torch import Tensor, nn

from sscn.models.blocks import check_sizes, stack
from sscn.models.layers import Layers
from sscn.nn import Classifier, Unpool
from sscn.sparse.tensor import SparseTensor


class FCN(nn.Module):
    """One scale per width. `layers` replaces the submanifold layers, and `dim` with them.

    Each scale is classified at its own resolution, and the logits are unpooled and summed. That equals one
    classifier over all the unpooled features, and costs far less.
    """

    def __init__(
        self,
        in_planes: int,
        num_classes: int,
        widths: Sequence[int],
        blocks: int = 1,
        residual: bool = False,
        *,
        dim: int = 3,
        layers: Layers | None = None,
    ) -> None:
        super().__init__()
        check_sizes(widths, blocks)
        self.layers = layers = layers or Layers(dim)
        entries = [layers.convolution(in_planes, widths[0], 0), *(layers.down(*pair) for pair in pairwise(widths))]
        self.scales = nn.ModuleList(
            nn.Sequential(entry, stack(layers, planes, planes, scale, blocks, residual), layers.activation(planes))
            for scale, (entry, planes) in enumerate(zip(entries, widths, strict=True))
        )
        self.classifiers = nn.ModuleList(
            Classifier(planes, num_classes, dim=layers.dim, bias=scale == len(widths) - 1)
            for scale, planes in enumerate(widths)
        )
        self.unpool = Unpool(2)

    def forward(self, x: SparseTensor) -> Tensor:
        hidden, features = self.layers.enter(x), list[SparseTensor]()
        for scale in self.scales:
            hidden = scale(hidden)
            sites = features[-1].sites.through(self.unpool.window)[0] if features else x.sites
            features.append(self.layers.read(hidden, sites, x.backend))
        logits = self.classifiers[-1](features.pop())
        while features:
            finer = features.pop()
            logits = self.classifiers[len(features)](finer, residual=self.unpool(logits, finer))
        return logits.features


class C3(FCN):
    """Submanifold convolutions at a single scale: a stem and `blocks` blocks."""

    def __init__(
        self, in_planes: int, num_classes: int, width: int, blocks: int = 4, residual: bool = False, *, dim: int = 3
    ) -> None:
        super().__init__(in_planes, num_classes, [width], blocks, residual, dim=dim)
