"""A data set is two or three splits of samples, wherever they come from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, overload

from sscn.data.own.survey import Survey
from sscn.data.sample import Sample
from sscn.data.taxonomy import Taxonomy
from sscn.errors import InputError

Kind = Literal["shapes", "frames", "scans"]
"""Scans are the clouds of a user's own data set."""
SPLITS = ("train", "val", "test")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Split(Sequence[Sample]):
    """Samples loaded on demand, from any number of threads."""

    names: tuple[str, ...]
    categories: tuple[str | None, ...]
    """One per sample."""
    complete: bool
    """False if these are only a part of the official split, whose scores then cannot be compared."""
    load: Callable[[int], Sample]

    def __len__(self) -> int:
        return len(self.names)

    @overload
    def __getitem__(self, index: int) -> Sample: ...
    @overload
    def __getitem__(self, index: slice) -> "Split": ...
    def __getitem__(self, index: int | slice) -> "Sample | Split":
        if not isinstance(index, slice):
            return self.load(range(len(self))[index])
        rows = range(len(self))[index]
        return Split(
            names=self.names[index],
            categories=self.categories[index],
            complete=self.complete and len(rows) == len(self),
            load=lambda row: self.load(rows[row]),
        )

    def thinned(self, at_most: int) -> "Split":
        """Evenly spaced samples."""
        return self[:: -(-len(self) // at_most)]

    def __repr__(self) -> str:
        return f"Split({len(self)} samples, complete={self.complete})"


@dataclass(frozen=True, kw_only=True, eq=False)
class Dataset:
    name: str
    title: str
    taxonomy: Taxonomy = field(repr=False)
    kind: Kind
    generated: bool
    fingerprint: str
    """Equal for data sets with equal content."""
    splits: Mapping[str, Split]
    """None is empty. There are always train and val, but users' data may come without test."""
    survey: Survey | None = field(default=None, repr=False)
    """For scans."""

    def split(self, name: str) -> Split:
        if name not in self.splits:
            raise InputError(f"{self.name} has no {name!r} split: choose from {', '.join(self.splits)}")
        return self.splits[name]
