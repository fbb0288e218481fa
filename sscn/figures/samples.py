"""Scenes of a sample: its colours, labels and voxels, a model's errors and confidence, and a layer's sites."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from sscn.data.sample import UNLABELLED, Sample
from sscn.figures.palette import UNLABELLED_COLOR, class_color, color_table, layer_colors
from sscn.figures.scene import (
    Figure,
    Group,
    View,
    colored_cloud,
    extent_of,
    grouped_cloud,
    labelled_cloud,
    scalar_cloud,
)

if TYPE_CHECKING:  # they load torch and the kernels, which drawing a sample does not need
    from sscn.analysis.activations import Probe
    from sscn.analysis.growth import Growth
    from sscn.analysis.voxel_sweep import Voxels

_RIGHT, _WRONG = "#a9c4dc", "#d55e00"


def view_of(sample: Sample) -> View:
    return "shape" if sample.depth is None else "frame"


def label_scene(sample: Sample, labels: np.ndarray, class_names: Sequence[str]) -> Figure:
    return Scenes(sample).labels(labels, class_names)


def error_image(truth: np.ndarray, prediction: np.ndarray) -> np.ndarray:
    """uint8 RGB, in the colours that errors have in 3D."""
    return color_table([_RIGHT, _WRONG, UNLABELLED_COLOR])[np.where(truth == UNLABELLED, 2, truth != prediction)]


class Scenes:
    """Figures of a sample's usable points, all at one scale. What is given per point is given for every point."""

    def __init__(self, sample: Sample, rotation: np.ndarray | None = None) -> None:
        self._sample, self._usable = sample, sample.usable
        self._points = sample.points[sample.usable]
        if rotation is not None and not np.array_equal(rotation, np.eye(3)):
            self._points = np.einsum("ij,pj->pi", rotation, self._points)
        self._view, self._extent = view_of(sample), extent_of(self._points)

    def colors(self) -> Figure:
        """Its own, or else by height."""
        if self._sample.colors is None:
            return scalar_cloud(self._points, self._points[:, 1], "height", view=self._view, extent=self._extent)
        return colored_cloud(self._points, self._sample.colors[self._usable], view=self._view, extent=self._extent)

    def depth(self) -> Figure:
        return scalar_cloud(self._points, -self._points[:, 2], "metres", view=self._view, extent=self._extent)

    def labels(self, labels: np.ndarray, class_names: Sequence[str]) -> Figure:
        return labelled_cloud(self._points, labels[self._usable], class_names, view=self._view, extent=self._extent)

    def confidence(self, confidence: np.ndarray) -> Figure:
        values = confidence[self._usable]
        return scalar_cloud(self._points, values, "probability", limits=(0, 1), view=self._view, extent=self._extent)

    def errors(self, prediction: np.ndarray) -> Figure:
        return self._scored({"right": _RIGHT, "wrong": _WRONG}, prediction != self._sample.labels)

    def who_is_right(self, first: np.ndarray, second: np.ndarray) -> Figure:
        truth = self._sample.labels
        colors = {"both": _RIGHT, "only A": "#0072b2", "only B": "#e69f00", "neither": "#a1216f"}
        return self._scored(colors, (second != truth) + 2 * (first != truth))

    def differences(self, first: np.ndarray, second: np.ndarray) -> Figure:
        return self._grouped({"the same": _RIGHT, "different": _WRONG}, first != second)

    def voxels(self, voxels: "Voxels", voxel_size: float, class_names: Sequence[str]) -> Figure:
        size = self._marker_size(voxel_size)
        if voxels.labels is None:
            heights = voxels.centres[:, 1]
            figure = scalar_cloud(voxels.centres, heights, "height", view=self._view, extent=self._extent)
        else:
            figure = labelled_cloud(voxels.centres, voxels.labels, class_names, view=self._view, extent=self._extent)
        return _as_squares(figure, size)

    def layer(self, probe: "Probe", value_name: str) -> tuple[Figure, Figure]:
        """The network's input, and the probed layer. The grid is laid over the sample, so that one camera suits all."""
        grid = extent_of(probe.inputs)
        zoom = self._extent.radius / grid.radius
        inputs, places = ((cells - grid.center) * zoom + self._extent.center for cells in (probe.inputs, probe.places))
        extent = extent_of(inputs, places)
        before = grouped_cloud([Group("active", class_color(0), inputs)], view=self._view, extent=extent)
        after = scalar_cloud(places, probe.values, value_name, view=self._view, extent=extent)
        spacing = probe.layers[probe.index].spacing
        return _as_squares(before, self._marker_size(zoom)), _as_squares(after, self._marker_size(zoom * spacing))

    def _marker_size(self, voxel_size: float) -> float:
        return float(np.clip(110 * voxel_size / self._extent.radius, 2, 36))

    def _scored(self, colors: dict[str, str], group: np.ndarray) -> Figure:
        unlabelled = self._sample.labels == UNLABELLED
        if np.any(unlabelled):
            return self._grouped(colors | {"unlabelled": UNLABELLED_COLOR}, np.where(unlabelled, len(colors), group))
        return self._grouped(colors, group)

    def _grouped(self, colors: dict[str, str], group: np.ndarray) -> Figure:
        group = group[self._usable]
        groups = [Group(*entry, self._points[group == index]) for index, entry in enumerate(colors.items())]
        return grouped_cloud(groups, view=self._view, extent=self._extent)


def _as_squares(figure: Figure, size: float) -> Figure:
    for trace in figure["data"]:
        trace["marker"] |= {"symbol": "square", "size": size}
    return figure


def growth_scenes(growth: "Growth", layer: int, view: View, cut_open: bool) -> tuple[Figure, Figure]:
    """SC and SSC after `layer` layers, at one scale. The cut takes off the new sites in the half nearest the eye."""
    colors = [class_color(0), *layer_colors(len(growth.sc_sites) - 1)]
    inputs = Group("input", colors[0], growth.centres[growth.woken_by == 0])
    kept = (growth.centres[:, 2] <= np.median(inputs.points[:, 2])) | (not cut_open)
    woken = [Group(f"layer {n}", colors[n], growth.centres[(growth.woken_by == n) & kept]) for n in range(1, layer + 1)]
    extent = extent_of(growth.centres)
    marker_size = float(np.clip(110 * growth.voxel_size / extent.radius, 2, 6))
    sc, ssc = (
        grouped_cloud(groups, view=view, extent=extent, marker_size=marker_size)
        for groups in ([inputs, *woken], [inputs])
    )
    return sc, ssc
