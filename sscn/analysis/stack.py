"""The plain network on which dilation is shown: layers of one kernel size and width, some of them strided."""

from dataclasses import dataclass

import numpy as np

from sscn.errors import InputError

_BYTES_PER_PAIR = 8


@dataclass(frozen=True)
class Stack:
    kernel_size: int = 3
    depth: int = 6
    stride_every: int = 0
    """Every so many layers, one has size 2 and stride 2, as between the scales of the paper's networks. 0: none."""
    planes: int = 16
    """Of every layer's input and output."""

    def strides(self, grid_size: int) -> list[int]:
        """One for each layer. Only an even grid is halved, since a dense layer would drop the rim of an odd one."""
        strides = []
        for number in range(1, self.depth + 1):
            is_due = self.stride_every and number % self.stride_every == 0
            strides.append(2 if is_due and grid_size % 2 == 0 else 1)
            grid_size //= strides[-1]
        return strides

    def rule_book_bytes(self, inputs: np.ndarray) -> int:
        """An upper bound for the SC layers, which supposes that they fill the box around the active sites."""
        sites, extents = int(np.count_nonzero(inputs)), np.zeros(inputs.ndim, int)
        if sites:
            extents = np.ptp(np.nonzero(inputs), axis=1) + 1
        grid_size, total = len(inputs), 0
        for stride in self.strides(grid_size):
            pairs = sites * (self.kernel_size**inputs.ndim if stride == 1 else 1)
            grid_size //= stride
            extents = np.minimum(extents + self.kernel_size - 1 if stride == 1 else extents // 2 + 1, grid_size)
            sites, total = min(pairs, int(extents.prod())), total + pairs
        return int(total) * _BYTES_PER_PAIR

    def check_memory(self, inputs: np.ndarray, limit_bytes: int) -> None:
        if (needed := self.rule_book_bytes(inputs)) > limit_bytes:
            raise InputError(
                f"The rule books of these SC layers would take up to {needed / 1e6:,.0f} MB, and the limit here is "
                f"{limit_bytes / 1e6:,.0f} MB. Choose fewer voxels or layers, a smaller kernel, or downsampling."
            )
