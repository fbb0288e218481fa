"""Scenes of a sample: its colours, its labels, a model's errors, and the growth of its active sites."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from sscn.data.sample import Sample
from sscn.figures.palette import UNLABELLED_COLOR, class_color, layer_colors
from sscn.figures.scene import Figure, Group, View, colored_cloud, extent_of, grouped_cloud, labelled_cloud

if TYPE_CHECKING:  # it loads torch and the kernels, which drawing a sample does not need
    from sscn.analysis.growth import Growth

_RIGHT, _WRONG = "#a9c4dc", "#d55e00"


def view_of(sample: Sample) -> View:
    return "shape" if sample.depth is None else "frame"


def color_scene(sample: Sample) -> Figure:
    assert sample.colors is not None
    return colored_cloud(sample.points[sample.usable], sample.colors[sample.usable], view=view_of(sample))


def label_scene(sample: Sample, labels: np.ndarray, class_names: Sequence[str]) -> Figure:
    return labelled_cloud(sample.points[sample.usable], labels[sample.usable], class_names, view=view_of(sample))


def error_scene(sample: Sample, prediction: np.ndarray) -> Figure:
    assert sample.labels is not None
    points, truth, guess = sample.points[sample.usable], sample.labels[sample.usable], prediction[sample.usable]
    groups = [
        Group("right", _RIGHT, points[truth == guess]),
        Group("wrong", _WRONG, points[(truth != guess) & (truth >= 0)]),
    ]
    if (truth < 0).any():
        groups.append(Group("unlabelled", UNLABELLED_COLOR, points[truth < 0]))
    return grouped_cloud(groups, view=view_of(sample))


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
