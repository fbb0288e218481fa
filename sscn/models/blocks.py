"""Pre-activated blocks: batch norm and ReLU come before each convolution."""

from collections.abc import Sequence

from torch import nn

from sscn.errors import InputError
from sscn.models.layers import Hidden, Layers


class ResidualBlock(nn.Module):
    def __init__(self, layers: Layers, in_planes: int, planes: int, scale: int) -> None:
        super().__init__()
        self.shortcut = nn.Identity() if in_planes == planes else layers.shortcut(in_planes, planes)
        self.first = PlainBlock(layers, in_planes, planes, scale)
        self.activation = layers.activation(planes)
        self.convolution = layers.convolution(planes, planes, scale)

    def forward(self, x: Hidden) -> Hidden:
        return self.convolution(self.activation(self.first(x)), residual=self.shortcut(x))


class PlainBlock(nn.Module):
    def __init__(self, layers: Layers, in_planes: int, planes: int, scale: int) -> None:
        super().__init__()
        self.activation = layers.activation(in_planes)
        self.convolution = layers.convolution(in_planes, planes, scale)

    def forward(self, x: Hidden) -> Hidden:
        return self.convolution(self.activation(x))


def stack(layers: Layers, in_planes: int, planes: int, scale: int, blocks: int, residual: bool) -> nn.Sequential:
    """`blocks` blocks, of which the first changes the width."""
    block = ResidualBlock if residual else PlainBlock
    return nn.Sequential(*(block(layers, planes if index else in_planes, planes, scale) for index in range(blocks)))


def check_sizes(widths: Sequence[int], blocks: int) -> None:
    if len(widths) == 0 or blocks < 1:
        raise InputError(f"A network needs at least one width and one block, not {list(widths)} and {blocks}.")
