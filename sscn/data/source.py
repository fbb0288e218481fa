"""What a reader of a layout hands to the store: samples that are listed, but not yet parsed."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from sscn.data.dataset import SPLITS, Kind
from sscn.data.sample import Sample
from sscn.data.taxonomy import Taxonomy
from sscn.errors import InputError

Key = TypeVar("Key")


@dataclass(frozen=True, kw_only=True)
class Source:
    title: str
    taxonomy: Taxonomy
    kind: Kind
    readers: Mapping[str, list[Callable[[], Sample]]]
    """Per split, a function for each sample. Several may run at once."""
    official_sizes: Mapping[str, int]
    """A split of another size is recorded as incomplete."""


def without_overlaps(listed: Mapping[str, Iterable[Key]], folder: Path) -> dict[str, list[Key]]:
    """Keeps each sample once: in test if it is listed there, or else in val, or else in train."""
    seen: set[Key] = set()
    kept = {}
    for split in reversed(SPLITS):
        kept[split] = [key for key in dict.fromkeys(listed[split]) if key not in seen]
        seen.update(kept[split])
        if not kept[split]:
            raise InputError(f"{folder}: the lists leave no samples for the {split} split")
    return {split: kept[split] for split in SPLITS}
