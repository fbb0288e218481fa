"""The U-Net of the paper's authors."""

from collections.abc import Sequence

from torch import Tensor, nn

from sscn.models.blocks import check_sizes, stack
from sscn.models.layers import Hidden, Layers
from sscn.nn import Classifier
from sscn.sparse.tensor import SparseTensor


class UNet(nn.Module):
    """One scale per width. `layers` replaces the submanifold layers, and `dim` with them."""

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
        self.stem = layers.convolution(in_planes, widths[0], 0)
        self.body = _Scale(layers, widths, 0, blocks, residual)
        self.activation = layers.activation(widths[0])
        self.classifier = Classifier(widths[0], num_classes, dim=layers.dim)

    def forward(self, x: SparseTensor) -> Tensor:
        hidden = self.layers.read(self.activation(self.body(self.stem(self.layers.enter(x)))), x.sites, x.backend)
        # The classifier treats each row alone, so the rows go back to the caller's order while they are narrow.
        return self.classifier(hidden.with_values(hidden.features)).values


class _Scale(nn.Module):
    def __init__(self, layers: Layers, widths: Sequence[int], scale: int, blocks: int, residual: bool) -> None:
        super().__init__()
        planes = widths[scale]
        self.layers = layers
        self.before = stack(layers, planes, planes, scale, blocks, residual)
        self.is_last = scale == len(widths) - 1
        if not self.is_last:
            self.down = nn.Sequential(layers.activation(planes), layers.down(planes, widths[scale + 1]))
            self.inner = _Scale(layers, widths, scale + 1, blocks, residual)
            self.activation = layers.activation(widths[scale + 1])
            self.up = layers.up(widths[scale + 1], planes)
            self.after = stack(layers, 2 * planes, planes, scale, blocks, residual)

    def forward(self, x: Hidden) -> Hidden:
        x = self.before(x)
        if self.is_last:
            return x
        return self.after(self.layers.concatenate(x, self.up(self.activation(self.inner(self.down(x))), x)))
