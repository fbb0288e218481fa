"""The charts of a sweep over voxel sizes."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from sscn.figures.charts import Chart, axis, flat_chart
from sscn.figures.palette import UNLABELLED_COLOR, class_color

if TYPE_CHECKING:  # it loads torch and the kernels
    from sscn.analysis.voxel_sweep import Step

_LINES = {
    "Active sites": {"sites": "sites"},
    "Neighbours per site, of 26": {"neighbours": "neighbours"},
    "Lost to voxels alone, %": {"accuracy_lost": "accuracy", "miou_lost": "mIoU"},
}


def sweep_charts(steps: Mapping[float, "Step"], chosen: float, x_title: str, height: int) -> list[Chart]:
    """A dotted line stands at the chosen resolution. A sample without labels has no chart of the loss."""
    marker = {"type": "line", "x0": chosen, "x1": chosen, "yref": "paper", "y0": 0, "y1": 1}
    marker["line"] = {"color": UNLABELLED_COLOR, "dash": "dot"}
    x_axis = axis(x_title, type="log", tickvals=list(steps)[::2])
    charts = []
    for title, lines in _LINES.items():
        traces = [
            {
                "x": list(steps),
                "y": [getattr(step, field) for step in steps.values()],
                "name": name,
                "mode": "lines+markers",
                "line": {"color": class_color(index)},
                "hovertemplate": "%{y:,.4~r} at %{x}",
            }
            for index, (field, name) in enumerate(lines.items())
            if getattr(steps[chosen], field) is not None
        ]
        if traces:
            y_axis = axis(title, rangemode="tozero")
            charts.append(flat_chart(traces, height, x_axis, y_axis, shapes=[marker], showlegend=len(traces) > 1))
    return charts
