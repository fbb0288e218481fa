"""Flat charts. Like scenes they are plain dicts."""

import html
from collections.abc import Mapping, Sequence
from typing import Any

from sscn.figures.palette import class_color

Chart = dict[str, Any]
Trace = dict[str, Any]


def line_chart(lines: Mapping[str, Sequence[tuple[float, float]]], x_title: str, y_title: str) -> Chart:
    """One line of (x, y) points per name."""
    traces = [
        {
            "x": [x for x, _ in points],
            "y": [y for _, y in points],
            "name": as_text(name),
            "mode": "lines+markers" if len(points) < 20 else "lines",
            "line": {"color": class_color(index)},
        }
        for index, (name, points) in enumerate(lines.items())
    ]
    return flat_chart(traces, 280, axis(x_title), axis(y_title))


def axis(title: str, **settings: Any) -> dict[str, Any]:
    return {"title": {"text": as_text(title)}, **settings}


def as_text(text: str) -> str:
    """Plotly reads tags and a few entities, but not those for quotes."""
    return html.escape(text, quote=False)


def flat_chart(
    traces: list[Trace], height: int | None, x_axis: dict[str, Any], y_axis: dict[str, Any], **layout: Any
) -> Chart:
    """Traces are scatter plots unless they say otherwise."""
    legend = {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"}
    margin = {"l": 0, "r": 0, "t": 30, "b": 0}
    usual = {"height": height, "xaxis": x_axis, "yaxis": y_axis, "legend": legend, "margin": margin, "showlegend": True}
    return {"data": [{"type": "scatter"} | trace for trace in traces], "layout": usual | layout}
