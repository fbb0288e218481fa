"""Scenes of a sample: its colours, labels and voxels, a model's errors and confidence, and a layer's sites."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from sscn.data.sample import UNLABELLED, Sample
from sscn.figures.cubes import cubes
from sscn.figures.palette import UNLABELLED_COLOR, color_table
from sscn.figures.scene import (
    MAX_POINTS,
    Figure,
    Group,
    colored_cloud,
    extent_of,
    grouped_cloud,
    labelled_cloud,
    scalar_cloud,
)

if TYPE_CHECKING:  # they load torch and the kernels, which drawing a sample does not need
    from sscn.analysis.activations import Probe
    from sscn.analysis.voxel_sweep import Voxels

_RIGHT, _WRONG = "#a9c4dc", "#d55e00"
_FINE_MARKER = 2.4  # in a narrow pane, larger ones run together


def error_image(truth: np.ndarray, prediction: np.ndarray) -> np.ndarray:
    """uint8 RGB, in the colours that errors have in 3D."""
    return color_table([_RIGHT, _WRONG, UNLABELLED_COLOR])[np.where(truth == UNLABELLED, 2, truth != prediction)]


class Scenes:
    """Figures of a sample's usable points, all at one scale. What is given per point is given for every point."""

    def __init__(self, sample: Sample, rotation: np.ndarray | None = None, panes: int = 1) -> None:
        """`panes` side by side are narrower, so fewer points fill them."""
        self._sample, self._usable = sample, sample.usable
        self._points = sample.points[sample.usable]
        if rotation is not None and not np.array_equal(rotation, np.eye(3)):
            self._points = np.einsum("ij,pj->pi", rotation, self._points)
        self._extent = extent_of(self._points)
        size = _FINE_MARKER if len(self._points) > 1000 else None
        view = "shape" if sample.depth is None else "frame"
        self._look: dict[str, Any] = {"view": view, "extent": self._extent, "marker_size": size}
        self._look["max_points"] = min(MAX_POINTS, 2 * MAX_POINTS // panes)

    def colors(self) -> Figure:
        """Its own, or else by height."""
        if self._sample.colors is None:
            return scalar_cloud(self._points, self._points[:, 1], "height", **self._look)
        return colored_cloud(self._points, self._sample.colors[self._usable], **self._look)

    def depth(self) -> Figure:
        return scalar_cloud(self._points, -self._points[:, 2], "metres", **self._look)

    def labels(self, labels: np.ndarray, class_names: Sequence[str]) -> Figure:
        return labelled_cloud(self._points, labels[self._usable], class_names, **self._look)

    def confidence(self, confidence: np.ndarray) -> Figure:
        values = confidence[self._usable]
        return scalar_cloud(self._points, values, "probability", limits=(0, 1), **self._look)

    def errors(self, prediction: np.ndarray) -> Figure:
        return self._scored({"right": _RIGHT, "wrong": _WRONG}, prediction != self._sample.labels)

    def who_is_right(self, first: np.ndarray, second: np.ndarray) -> Figure:
        truth = self._sample.labels
        colors = {"both": _RIGHT, "only A": "#0072b2", "only B": "#e69f00", "neither": "#a1216f"}
        return self._scored(colors, (second != truth) + 2 * (first != truth))

    def differences(self, first: np.ndarray, second: np.ndarray) -> Figure:
        return self._grouped({"the same": _RIGHT, "different": _WRONG}, first != second)

    def voxels(self, voxels: "Voxels", voxel_size: float, class_names: Sequence[str]) -> Figure:
        if voxels.labels is None:
            draw, values = partial(scalar_cloud, name="height", **self._look), voxels.centres[:, 1]
        else:
            draw, values = partial(labelled_cloud, class_names=class_names, **self._look), voxels.labels
        return cubes(draw, voxels.centres, values, voxel_size * np.eye(3), self._extent.radius)

    def layer(self, probe: "Probe", value_name: str) -> tuple[Figure, Figure]:
        """The network's input, and the probed layer. The grid is laid over the sample, so that one camera suits all."""
        grid, spacing = extent_of(probe.inputs), probe.layers[probe.index].spacing
        zoom = self._extent.radius / grid.radius
        inputs, places = ((cells - grid.center) * zoom + self._extent.center for cells in (probe.inputs, probe.places))
        reach = 0.3 * zoom * spacing  # of coarse cubes, past their centres
        extent = extent_of(inputs, places - reach, places + reach)
        look: dict[str, Any] = self._look | {"extent": extent}
        edges = zoom * probe.axes
        active = partial(labelled_cloud, class_names=["active"], **look)
        return (
            cubes(active, inputs, np.zeros(len(inputs), int), edges, extent.radius),
            cubes(partial(scalar_cloud, name=value_name, **look), places, probe.values, spacing * edges, extent.radius),
        )

    def _scored(self, colors: dict[str, str], group: np.ndarray) -> Figure:
        unlabelled = self._sample.labels == UNLABELLED
        if np.any(unlabelled):
            return self._grouped(colors | {"unlabelled": UNLABELLED_COLOR}, np.where(unlabelled, len(colors), group))
        return self._grouped(colors, group)

    def _grouped(self, colors: dict[str, str], group: np.ndarray) -> Figure:
        group = group[self._usable]
        groups = [Group(*entry, self._points[group == index]) for index, entry in enumerate(colors.items())]
        return grouped_cloud(groups, **self._look)
