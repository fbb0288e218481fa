"""What a reader of a layout hands to the store: samples that are listed, but not yet parsed."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import TypeVar

from sscn.data.dataset import SPLITS, Kind
from sscn.data.files import Place
from sscn.data.own.survey import Survey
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
    complete: Collection[str]
    """The splits that are the whole official ones."""
    survey: Survey | None = None


def without_overlaps(listed: Mapping[str, Iterable[Key]], folder: Place) -> dict[str, list[Key]]:
    """Keeps each sample once: in test if it is listed there, or else in val, or else in train.

    Where no val is listed, it is every tenth training sample. Where no test is listed, there is none.
    """
    seen: set[Key] = set()
    kept = {}
    for split in reversed(SPLITS):
        if split in listed:
            kept[split] = [key for key in dict.fromkeys(listed[split]) if key not in seen]
            seen.update(kept[split])
    if "val" not in kept:
        kept["val"] = kept["train"][::10]
        del kept["train"][::10]
    for split, keys in kept.items():
        if not keys:
            raise InputError(f"{folder}: that leaves no samples for the {split} split")
    return {split: kept[split] for split in SPLITS if split in kept}
