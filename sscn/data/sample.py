"""The one type that every shape and every RGB-D frame has."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sscn.errors import InputError

UNLABELLED = -1


@dataclass(frozen=True)
class Intrinsics:
    """A pinhole camera, in pixels. Pixel (0, 0) is the centre of the top left one."""

    fx: float
    fy: float
    cx: float
    cy: float

    def __post_init__(self) -> None:
        if not (np.isfinite([self.fx, self.fy, self.cx, self.cy]).all() and self.fx > 0 and self.fy > 0):
            raise InputError(f"a camera needs positive focal lengths and a finite centre, not {self}")

    def cropped(self, rows: slice, columns: slice) -> "Intrinsics":
        """The camera of `image[rows, columns]`."""
        across, down = columns.step or 1, rows.step or 1
        centre = (self.cx - (columns.start or 0)) / across, (self.cy - (rows.start or 0)) / down
        return Intrinsics(self.fx / across, self.fy / down, *centre)

    def zoomed(self, times: float) -> "Intrinsics":
        """The camera of the image, resized by this factor."""
        return Intrinsics(
            self.fx * times, self.fy * times, (self.cx + 0.5) * times - 0.5, (self.cy + 0.5) * times - 0.5
        )

    def back_project(self, depth: np.ndarray) -> np.ndarray:
        """(H, W) depths to (H, W, 3) float32 points: X right, Y up, the camera looking along -Z."""
        height, width = depth.shape
        points = np.empty((height, width, 3), np.float32)
        points[..., 0] = depth * ((np.arange(width) - self.cx) / self.fx).astype(np.float32)
        points[..., 1] = depth * ((self.cy - np.arange(height)) / self.fy).astype(np.float32)[:, None]
        points[..., 2] = -depth
        return points


@dataclass(frozen=True, kw_only=True, eq=False)
class Sample:
    """N points: a cloud, or the pixels of a frame in row-major order.

    Arrays that come from a data set may be shared, and are then read-only.
    """

    name: str
    labels: np.ndarray | None = None
    """(N,) int16; -1 is unlabelled."""
    colors: np.ndarray | None = None
    """(N, 3) uint8."""
    category: str | None = None
    generated: bool = False
    cloud: np.ndarray | None = None
    """(N, 3) floats."""
    depth: np.ndarray | None = None
    """(H, W) float32 metres; 0 where the camera measured nothing."""
    intrinsics: Intrinsics | None = None
    up: str | None = None
    units: str | None = None
    """The cloud's vertical axis and units, where they are known. Else a model takes those of its training files."""

    def __post_init__(self) -> None:
        if (self.cloud is None) == (self.depth is None):
            raise InputError(f"{self.name}: a sample has either a cloud or a depth map")
        if self.cloud is not None and self.cloud.shape[1:] != (3,):
            raise InputError(f"{self.name}: the cloud has shape {self.cloud.shape}, not (N, 3)")
        if self.depth is not None and self.depth.ndim != 2:
            raise InputError(f"{self.name}: the depth map has shape {self.depth.shape}, not (H, W)")
        if self.depth is not None and self.intrinsics is None:
            raise InputError(f"{self.name}: a depth map needs its camera's intrinsics")
        if self.labels is not None and self.labels.shape != (len(self),):
            raise InputError(f"{self.name}: the labels have shape {self.labels.shape}, not ({len(self)},)")
        if self.colors is not None and self.colors.shape != (len(self), 3):
            raise InputError(f"{self.name}: the colours have shape {self.colors.shape}, not ({len(self)}, 3)")

    def __len__(self) -> int:
        return len(self.points) if self.depth is None else self.depth.size

    def window(self, rows: slice, columns: slice) -> "Sample":
        """The frame of `image[rows, columns]`."""
        assert self.depth is not None and self.intrinsics is not None
        shape = self.depth.shape
        return replace(
            self,
            depth=np.ascontiguousarray(self.depth[rows, columns]),
            intrinsics=self.intrinsics.cropped(rows, columns),
            labels=None if self.labels is None else self.labels.reshape(shape)[rows, columns].ravel(),
            colors=None if self.colors is None else self.colors.reshape(*shape, 3)[rows, columns].reshape(-1, 3),
        )

    def subset(self, index: np.ndarray | slice) -> "Sample":
        """The cloud of some of the points."""
        labels, colors = (None if values is None else values[index] for values in (self.labels, self.colors))
        return replace(self, cloud=self.points[index], depth=None, intrinsics=None, labels=labels, colors=colors)

    @cached_property
    def usable(self) -> np.ndarray | slice:
        """An index that leaves out points that are not finite, and pixels without depth."""
        if self.depth is None:
            finite = np.isfinite(self.points)
            return slice(None) if finite.all() else np.flatnonzero(finite.all(axis=1))
        measured = ((self.depth > 0) & (self.depth < np.inf)).ravel()
        return slice(None) if measured.all() else np.flatnonzero(measured)

    @cached_property
    def points(self) -> np.ndarray:
        """(N, 3): the cloud, or the back-projected depth. Pixels of depth 0 lie at the origin."""
        if self.cloud is not None:
            return self.cloud
        assert self.depth is not None and self.intrinsics is not None
        return self.intrinsics.back_project(self.depth).reshape(-1, 3)
