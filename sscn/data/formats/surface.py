"""Triangles: draw points on them, and take labels back from those points."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from sscn.errors import InputError

_BLOCK = 1 << 18  # faces whose corners are in memory at once


@dataclass(frozen=True, eq=False)
class Mesh:
    vertices: np.ndarray
    """(V, 3) float64, with the scene's transforms applied."""
    faces: np.ndarray
    """(F, 3) integers."""
    colors: np.ndarray | None = None
    """(V, 3) uint8."""
    fields: dict[str, np.ndarray] = field(default_factory=dict)
    """Per vertex."""
    face_colors: np.ndarray | None = None
    face_fields: dict[str, np.ndarray] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.faces.min() < 0 or self.faces.max() >= len(self.vertices):
            raise InputError(f"a face names a vertex that is not among the file's {len(self.vertices):,}")
        if not self.areas.any():
            raise InputError("the mesh has no surface: none of its faces has an area")

    @cached_property
    def areas(self) -> np.ndarray:
        """(F,); 0 for a face with an invalid corner."""
        areas = np.empty(len(self.faces))
        for start in range(0, len(areas), _BLOCK):
            first, second, third = self.vertices[self.faces[start : start + _BLOCK].T]
            areas[start : start + _BLOCK] = np.linalg.norm(np.cross(second - first, third - first), axis=1) / 2
        return np.nan_to_num(areas, posinf=0)

    @property
    def bounds(self) -> np.ndarray:
        used = np.zeros(len(self.vertices), bool)
        used[self.faces] = True
        return np.array([np.nanmin(self.vertices[used], axis=0), np.nanmax(self.vertices[used], axis=0)])

    def draw(self, count: int, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray | None, dict[str, np.ndarray]]:
        """Points spread evenly over the surface, their faces, colours and fields. Fields are the nearest corner's."""
        random = np.random.default_rng(seed)
        faces = random.choice(len(self.faces), count, p=self.areas / self.areas.sum())
        corners, weights = self.faces[faces], random.dirichlet(np.ones(3), count)
        points = np.einsum("pc,pci->pi", weights, self.vertices[corners])
        colors = None if self.face_colors is None else self.face_colors[faces]
        if self.colors is not None:
            colors = np.einsum("pc,pci->pi", weights, self.colors[corners]).round().astype(np.uint8)
        nearest = corners[np.arange(count), weights.argmax(axis=1)]
        fields = {name: values[nearest] for name, values in self.fields.items()}
        fields |= {name: values[faces] for name, values in self.face_fields.items()}
        return np.clip(points, *self.bounds), faces, colors, fields  # rounding must not leave a flat mesh's plane

    def face_labels(self, points: np.ndarray, face_of_point: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """The commonest label of each face's points. A face without any takes that of the point nearest its centre."""
        from scipy.spatial import KDTree

        span = int(labels.max()) + 2
        pairs, votes = np.unique(face_of_point * span + labels + 1, return_counts=True)
        faces, choices = np.divmod(pairs[np.lexsort((-votes, pairs // span))], span)
        voted, winners = np.unique(faces, return_index=True)
        result = np.full(len(self.faces), -1, labels.dtype)
        result[voted] = choices[winners] - 1
        centres = sum((self.vertices[corner] for corner in self.faces.T), np.zeros(3)) / 3
        missed = (result < 0) & np.isfinite(centres).all(axis=1)
        result[missed] = labels[KDTree(points).query(centres[missed])[1]]
        return result
