"""The rule book: which input row meets which output row, for each kernel offset."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sscn.sparse.memo import Memo


class Side(Memo):
    """One end of every pair. Offset `k` has the rows `rows[starts[k]:][:counts[k]]`, strictly ascending."""

    def __init__(self, rows: np.ndarray, starts: np.ndarray, counts: np.ndarray, site_count: int) -> None:
        super().__init__()
        self.rows = rows
        self.starts = starts
        self.counts = counts
        self.site_count = site_count

    def __iter__(self) -> Iterator[np.ndarray]:
        return (self.rows[start : start + count] for start, count in zip(self.starts, self.counts, strict=True))


class RuleBook(NamedTuple):
    """Rows number the sites in sorted order, and offsets are row-major."""

    inputs: Side
    outputs: Side

    @classmethod
    def identity(cls, site_count: int) -> "RuleBook":
        side = Side(np.arange(site_count, dtype=np.int32), np.array([0]), np.array([site_count]), site_count)
        return cls(side, side)

    @property
    def pair_count(self) -> int:
        return int(self.inputs.counts.sum())

    def transposed(self) -> "RuleBook":
        """The same connections, run backwards."""
        return RuleBook(self.outputs, self.inputs)

    def pairs(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Input rows and output rows, offset by offset."""
        return zip(self.inputs, self.outputs, strict=True)
