"""An immutable set of active sites, which owns its rule books and its coarser sets."""

from typing import NamedTuple

import numpy as np

from sscn.errors import InputError
from sscn.sparse.keys import group
from sscn.sparse.matching import submanifold_rules
from sscn.sparse.memo import Memo
from sscn.sparse.rules import RuleBook
from sscn.sparse.window import Window

COORD_BITS = 40


class RowOrder(NamedTuple):
    """How the caller's rows map to sorted rows and back."""

    given_of_sorted: np.ndarray
    sorted_of_given: np.ndarray


class Sites(Memo):
    """`coords` is `(1 + dim, N)` int64, batch first, with distinct columns in ascending order."""

    def __init__(self, coords: np.ndarray, order: RowOrder | None = None) -> None:
        super().__init__()
        self.coords = coords
        self.order = order

    @classmethod
    def from_rows(cls, rows: np.ndarray) -> "Sites":
        """From `(N, 1 + dim)` whole numbers in any order, which is remembered."""
        if rows.ndim != 2 or not 2 <= rows.shape[1] <= 5:
            raise InputError(f"coords must have shape (N, 1 + dim), batch first, with dim 1 to 4, not {rows.shape}.")
        check_range(rows, "coords")
        coords = np.array(rows.T, np.int64, order="C")
        if rows.dtype.kind == "f" and not np.array_equal(coords, rows.T):
            raise InputError("coords must be whole numbers. Use sscn.voxelize to turn points into sites.")
        order, starts = group(coords)
        if len(starts) < len(order):
            at = starts[np.argmax(np.diff(starts, append=len(order)) > 1)]
            raise InputError(
                f"coords has duplicate sites: rows {order[at]} and {order[at + 1]} are both "
                f"{coords[:, order[at]].tolist()}. Use sscn.voxelize to merge them."
            )
        if (order[1:] > order[:-1]).all():
            return cls(coords)
        inverse = np.empty_like(order)
        inverse[order] = np.arange(len(order))
        return cls(coords.take(order, axis=1), RowOrder(order, inverse))

    def __len__(self) -> int:
        return self.coords.shape[1]

    @property
    def dim(self) -> int:
        return len(self.coords) - 1

    def rows(self) -> np.ndarray:
        """A copy of the coordinates as `(N, 1 + dim)`, in the order in which they were given."""
        return self.coords.T.copy() if self.order is None else self.coords.T[self.order.sorted_of_given]

    def same_as(self, other: "Sites") -> bool:
        return self is other or np.array_equal(self.coords, other.coords)

    def check_same(self, other: "Sites") -> None:
        if not self.same_as(other):
            raise InputError(f"The two tensors have different active sites ({len(self)} and {len(other)} of them).")

    def neighbours(self, size: int) -> RuleBook:
        """The rule book of an SSC."""
        return self.derived(_neighbours, size)

    def through(self, window: Window) -> tuple["Sites", RuleBook]:
        """The output sites and the rule book of an SC or a pooling."""
        window.offset_count(self.dim)
        return self.derived(_through, window)

    def back_from(self, coarse: "Sites", window: Window) -> RuleBook:
        """The rule book that inverts the SC which led from these sites to `coarse`, whatever its bounds."""
        for (function, *arguments), result in list(self._derived.items()):
            if function is _through and result[0] is coarse and arguments[0]._replace(bounds=None) == window:
                return result[1].transposed()
        expected, rules = self.through(window)
        if not expected.same_as(coarse):
            raise InputError(
                f"These {len(coarse)} sites are not the {len(expected)} that kernel size {window.size}, stride "
                f"{window.stride} and padding {window.padding} make of the target's. Pass the input of the matching "
                "SparseConv or pooling as the second argument."
            )
        return rules.transposed()


def check_range(coords: np.ndarray, name: str) -> None:
    if coords.size == 0:
        return
    low, high = float(coords.min()), float(coords.max())
    if not np.isfinite([low, high]).all():
        raise InputError(f"{name} must be finite, but some are NaN or infinite.")
    if max(-low, high) > 2**COORD_BITS:
        raise InputError(f"{name} reach {max(-low, high):.3g} voxels from the origin; the limit is 2^{COORD_BITS}.")


def _neighbours(sites: Sites, size: int) -> RuleBook:
    return RuleBook.identity(len(sites)) if size == 1 else submanifold_rules(sites.coords, size)


def _through(sites: Sites, window: Window) -> tuple[Sites, RuleBook]:
    outputs, rules = window.connect(sites.coords)
    return Sites(outputs), rules
