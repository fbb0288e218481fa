"""What the labels of a data set mean."""

from typing import Self

import numpy as np
from pydantic import BaseModel, Field, model_validator

from sscn.errors import InputError


class Category(BaseModel, frozen=True):
    """A kind of object, whose parts are `count` consecutive classes."""

    name: str
    first: int = Field(ge=0)
    count: int = Field(ge=1)

    @property
    def parts(self) -> range:
        return range(self.first, self.first + self.count)


class Taxonomy(BaseModel, frozen=True):
    """Class names in label order. With categories, a sample holds only the parts of its own."""

    classes: tuple[str, ...]
    categories: tuple[Category, ...] = ()
    codes: tuple[int, ...] = ()
    """For a user's own data set, and only for that: each class's label in the user's files."""
    by_name: bool = False
    """Those files hold the names themselves, so the codes only count the classes."""

    @model_validator(mode="after")
    def _parts_are_classes(self) -> Self:
        for category in self.categories:
            if category.parts.stop > len(self.classes):
                raise ValueError(f"the parts of {category.name!r} go past the {len(self.classes)} classes")
        if self.codes and len(self.codes) != len(self.classes):
            raise ValueError(f"{len(self.codes)} codes for {len(self.classes)} classes")
        return self

    def matches(self, other: "Taxonomy") -> bool:
        """Whether labels mean the same in both. Unless the labels are names, the wording of those may differ."""
        if (self.by_name or other.by_name) and self.classes != other.classes:
            return False
        return (len(self.classes), self.categories, self.codes) == (len(other.classes), other.categories, other.codes)

    def coded(self, labels: np.ndarray) -> np.ndarray:
        """Labels as the user's own files had them, which is how to export them. -1 stays -1."""
        return np.array([*self.codes, -1])[labels] if self.codes else labels

    def category(self, name: str) -> Category:
        """Named in any letter case."""
        for category in self.categories:
            if category.name.casefold() == name.strip().casefold():
                return category
        names = ", ".join(category.name for category in self.categories)
        raise InputError(
            f"unknown category {name!r}: " + (f"choose from {names}" if names else "these labels have none")
        )


def _from_parts(parts_of: dict[str, tuple[str, ...]]) -> Taxonomy:
    classes: list[str] = []
    categories = []
    for name, parts in parts_of.items():
        categories.append(Category(name=name, first=len(classes), count=len(parts)))
        classes += [f"{name} {part}" for part in parts]
    return Taxonomy(classes=tuple(classes), categories=tuple(categories))


# The data set numbers its parts without naming them. These names were read off pictures of the labelled shapes.
SHAPENET = _from_parts(
    {
        "airplane": ("body", "wing", "tail", "engine"),
        "bag": ("handle", "body"),
        "cap": ("crown", "peak"),
        "car": ("roof", "hood", "wheel", "body"),
        "chair": ("back", "seat", "leg", "arm"),
        "earphone": ("earpiece", "headband", "connector"),
        "guitar": ("head", "neck", "body"),
        "knife": ("blade", "handle"),
        "lamp": ("base", "shade", "canopy", "pole"),
        "laptop": ("keyboard", "screen"),
        "motorbike": ("tank", "seat", "wheel", "handlebar", "light", "frame"),
        "mug": ("handle", "body"),
        "pistol": ("barrel", "grip", "trigger"),
        "rocket": ("body", "fin", "nose"),
        "skateboard": ("wheel", "deck", "truck"),
        "table": ("top", "leg", "support"),
    }
)

NYUV2 = Taxonomy(
    classes=(
        "wall", "floor", "cabinet", "bed", "chair", "sofa", "table", "door", "window", "bookshelf",
        "picture", "counter", "blinds", "desk", "shelves", "curtain", "dresser", "pillow", "mirror", "floor mat",
        "clothes", "ceiling", "books", "refrigerator", "television", "paper", "towel", "shower curtain", "box",
        "whiteboard", "person", "night stand", "toilet", "sink", "lamp", "bathtub", "bag",
        "other structure", "other furniture", "other prop",
    )
)  # fmt: skip
