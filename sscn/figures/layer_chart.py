"""The active sites of each layer of a running network."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from sscn.figures.charts import Chart, axis, flat_chart
from sscn.figures.palette import class_color

if TYPE_CHECKING:
    from sscn.analysis.activations import Layer


def layer_chart(layers: Sequence["Layer"], chosen: int, height: int) -> Chart:
    bars = {
        "type": "bar",
        "x": list(range(1, len(layers) + 1)),
        "y": [layer.sites for layer in layers],
        "hovertext": [f"{layer.kind}, {layer.planes} planes, {layer.spacing} voxel(s) apart" for layer in layers],
        "hovertemplate": "layer %{x}: %{y:,} sites<br>%{hovertext}<extra></extra>",
        "marker": {"color": [class_color(int(index == chosen)) for index in range(len(layers))]},
    }
    return flat_chart([bars], height, axis("Layer"), axis("Active sites"), showlegend=False)
