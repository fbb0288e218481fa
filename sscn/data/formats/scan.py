"""What is read from a file."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from sscn.data.formats.checks import MAX_POINTS
from sscn.data.formats.surface import Mesh
from sscn.data.formats.units import metres_per_unit
from sscn.data.sample import Intrinsics, Sample
from sscn.errors import InputError

MESH_POINTS = 100_000


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    units: str | None = None
    """A name in `UNITS`, or one unit's length in metres. Default: what the file says, if it does."""
    mesh_points: int = MESH_POINTS
    """How many points are drawn on a mesh's surface."""
    seed: int = 0
    columns: tuple[str, ...] | None = None
    """The names of a table's or an array's first columns, in place of its own: ("x", "y", "z", "r", "g", "b")."""

    def __post_init__(self) -> None:
        if self.units is not None:
            metres_per_unit(self.units)
        if not 1 <= self.mesh_points <= MAX_POINTS // 5:
            raise InputError(f"A mesh is sampled at 1 to {MAX_POINTS // 5:,} points, not {self.mesh_points:,}.")
        if self.seed < 0:
            raise InputError(f"The seed is 0 or more, not {self.seed}.")


@dataclass(frozen=True, kw_only=True, eq=False)
class Scan:
    """A cloud, the points drawn on a mesh, or a frame's pixels in row-major order."""

    name: str = ""
    """The file's, without its folder."""
    points: np.ndarray
    """(N, 3) float64, in the file's own coordinates and order. The rows of invalid points are NaN."""
    colors: np.ndarray | None = None
    """(N, 3) uint8."""
    fields: dict[str, np.ndarray] = field(default_factory=dict)
    """Every other column, (N,), by its lower-case name. Text is an array of `str` objects."""
    units: str | None = None
    """As given, or as the file or its format says."""
    up: str | None = None
    """The vertical axis, where the format fixes it."""
    notes: tuple[str, ...] = ()
    """What had to be inferred in reading, in sentences for the user."""
    mesh: Mesh | None = None
    face_of_point: np.ndarray | None = None
    depth: np.ndarray | None = None
    """A frame's, (H, W) float32 metres; 0 where nothing was measured."""
    intrinsics: Intrinsics | None = None
    stored_invalid: np.ndarray | None = None
    """The file's own coordinates for the invalid points, which writers put back."""
    las: Any = None
    """The `laspy.LasData` that was read, so that a LAS output loses nothing of it."""

    @classmethod
    def of(cls, sample: Sample) -> "Scan":
        points = np.full((len(sample), 3), np.nan)
        points[sample.usable] = sample.points[sample.usable]
        arrays = {name: getattr(sample, name) for name in ("colors", "depth", "intrinsics", "units")}
        return cls(name=sample.name, points=points, **arrays)

    def __len__(self) -> int:
        return len(self.points)

    @property
    def kind(self) -> str:
        return "frame" if self.depth is not None else "cloud" if self.mesh is None else "mesh"

    @cached_property
    def valid(self) -> np.ndarray:
        """(N,) bool."""
        return ~np.isnan(self.points[:, 0])

    @property
    def dropped(self) -> int:
        """The number of invalid points."""
        return len(self) - int(np.count_nonzero(self.valid))

    @cached_property
    def bounds(self) -> np.ndarray:
        """(2, 3): the lowest and the highest x, y and z. For a mesh, of its faces."""
        if self.mesh is not None:
            return self.mesh.bounds
        return np.array([[np.nanmin(axis), np.nanmax(axis)] for axis in self.points.T]).T

    def sample(self, category: str | None = None, *, labels: np.ndarray | None = None) -> Sample:
        """For a `Segmenter`: in metres if the units are known, and otherwise in the file's own numbers."""
        bare = Sample(name=self.name, cloud=self.points, colors=self.colors, category=category, labels=labels)
        if self.depth is not None:
            return replace(bare, cloud=None, depth=self.depth, intrinsics=self.intrinsics)
        if self.units is None:
            return bare
        scale = metres_per_unit(self.units)
        return replace(bare, cloud=self.points if scale == 1 else self.points * scale, units="m")

    def with_surface(self, mesh: Mesh, count: int, seed: int) -> "Scan":
        """With `count` points drawn evenly on this mesh, in place of its own."""
        points, faces, colors, fields = mesh.draw(count, seed)
        return replace(self, points=points, colors=colors, fields=fields, mesh=mesh, face_of_point=faces)

    def describe(self) -> dict[str, Any]:
        """What `sscn info --json` prints."""
        low, high = self.bounds.tolist()
        about = {"name": self.name, "kind": self.kind, "points": len(self) - self.dropped, "dropped": self.dropped}
        about |= {"min": low, "max": high, "units": self.units, "up": self.up, "colors": self.colors is not None}
        if self.mesh is not None:
            about |= {"vertices": len(self.mesh.vertices), "faces": len(self.mesh.faces)}
        if self.depth is not None:
            about |= {"width": self.depth.shape[1], "height": self.depth.shape[0]}
        return about | {"fields": list(self.fields), "notes": list(self.notes)}
