"""The geometry of an SC or pooling layer: which output sites it has, and where each one reads."""

import math
from collections.abc import Sequence
from functools import reduce
from numbers import Integral
from typing import NamedTuple

import numpy as np

from sscn.errors import InputError
from sscn.sparse.keys import distinct
from sscn.sparse.matching import window_rules
from sscn.sparse.partition import partition
from sscn.sparse.rules import RuleBook

MAX_OFFSETS = 2**18
_CELLS_PER_SITE = 200


class Window(NamedTuple):
    """Output site `o` reads the inputs `o * stride + k - padding`, for `k` in `[0, size)` on each axis."""

    size: int
    stride: int
    padding: int
    bounds: tuple[int, ...] | None = None  # the extent of a dense input grid; outputs stay on its output grid

    @classmethod
    def checked(cls, size: int, stride: int, padding: int | None, bounds: Sequence[int] | None = None) -> "Window":
        if not all(isinstance(number, Integral) for number in (size, stride, padding or 0)):
            raise InputError(
                f"Kernel size, stride and padding are each one integer, not {size}, {stride} and {padding}."
            )
        padding = (size - 1) // 2 if padding is None else padding
        if size < 1 or stride < 1 or padding < 0:
            raise InputError(
                f"Kernel size and stride must be at least 1 and padding at least 0, not {size}, {stride} and {padding}."
            )
        return cls(size, stride, padding, None if bounds is None else tuple(bounds))

    def offset_count(self, dim: int) -> int:
        if (count := int(self.size) ** dim) > MAX_OFFSETS:
            raise InputError(f"A kernel of {self.size} in {dim}D has {count:,} offsets; the limit is {MAX_OFFSETS:,}.")
        return count

    def connect(self, coords: np.ndarray) -> tuple[np.ndarray, RuleBook]:
        """The sorted coordinates of the windows that hold any of these sites, and the rule book."""
        if self.size == self.stride and self.bounds is None:
            return partition(coords, self.size, self.padding)
        outputs = self._outputs_on_small_grid(coords)
        if outputs is None:
            outputs = coords
            for axis in range(1, len(coords)):
                outputs = distinct(self._spread(outputs, axis))
        corners = outputs * self.stride - self.padding
        corners[0] = outputs[0]
        return outputs, window_rules(coords, corners, self.size)

    def _outputs_on_small_grid(self, coords: np.ndarray) -> np.ndarray | None:
        """Where the sites fill much of a bounded grid, as SC's soon do, a mask is far faster than sorting."""
        if self.bounds is None or coords.size == 0 or coords.min() < 0 or min(self.bounds) < self.size:
            return None
        batches, *extents = (coords.max(axis=1) + 1).tolist()
        shape = [batches, *(bound + 2 * self.padding for bound in self.bounds)]
        if np.greater(extents, self.bounds).any() or math.prod(shape) > _CELLS_PER_SITE * coords.shape[1]:
            return None
        mask = np.zeros(shape, bool)
        mask[coords[0], *(coords[1:] + self.padding)] = True
        for axis in range(1, len(shape)):
            reads = (slice(k, shape[axis] - self.size + k + 1, self.stride) for k in range(self.size))
            mask = reduce(np.logical_or, (mask[*[slice(None)] * axis, read] for read in reads))
        return np.array(np.unravel_index(np.flatnonzero(mask), mask.shape), order="C")

    def _spread(self, coords: np.ndarray, axis: int) -> np.ndarray:
        last, offset = np.divmod(coords[axis] + self.padding, self.stride)
        copies = []
        for back in range(-(-self.size // self.stride)):
            position = last - back
            inside = offset + back * self.stride < self.size
            if self.bounds is not None:
                extent = (self.bounds[axis - 1] + 2 * self.padding - self.size) // self.stride + 1
                inside &= (position >= 0) & (position < extent)
            copies.append(coords.compress(inside, axis=1))
            copies[-1][axis] = position[inside]
        return np.concatenate(copies, axis=1)
