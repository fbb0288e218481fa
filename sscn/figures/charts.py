"""Flat charts, as plotly figures."""

import html
import math
from collections.abc import Mapping, Sequence
from typing import Any, get_args

import plotly.graph_objects as go

from sscn.analysis.pareto import pareto_front
from sscn.experiments.runs import Listed
from sscn.figures.palette import UNLABELLED_COLOR, class_color
from sscn.inference.card import Family

_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "x", "star", "hexagon")


def line_chart(lines: Mapping[str, Sequence[tuple[float, float]]], x_title: str, y_title: str) -> go.Figure:
    """One line of (x, y) points per name."""
    traces = [
        go.Scatter(
            x=[x for x, _ in points],
            y=[y for _, y in points],
            name=html.escape(name),
            mode="lines+markers" if len(points) < 20 else "lines",
            line={"color": class_color(index)},
        )
        for index, (name, points) in enumerate(lines.items())
    ]
    return _chart(traces, 280, {"title": x_title}, {"title": y_title})


def tradeoff_chart(runs: Sequence[Listed]) -> go.Figure:
    """Score against FLOPs, with the Pareto front. The runs must be finished, and share their data and protocol."""
    scored = [(entry.run, entry.summary) for entry in runs if entry.summary]
    flops, scores = [summary.flops for _, summary in scored], [summary.headline for _, summary in scored]
    front = pareto_front(flops, scores)
    traces = [
        go.Scatter(
            x=[flops[index] for index in front],
            y=[scores[index] for index in front],
            name="Pareto front",
            mode="lines",
            line={"color": UNLABELLED_COLOR, "dash": "dot", "shape": "hv"},
            hoverinfo="skip",
        )
    ]
    for number, family in enumerate(get_args(Family)):
        if members := [(run, summary) for run, summary in scored if run.config.model.family == family]:
            traces.append(
                go.Scatter(
                    x=[summary.flops for _, summary in members],
                    y=[summary.headline for _, summary in members],
                    text=[f"{html.escape(run.name)}<br>{run.config.training.epochs:g} epochs" for run, _ in members],
                    name=family,
                    mode="markers",
                    marker={"color": class_color(number), "symbol": _SYMBOLS[number], "size": 13},
                    hovertemplate="%{text}<br>%{y:.2f} % at %{x:.3s} FLOPs<extra></extra>",
                )
            )
    x_axis: dict[str, Any] = {"title": "FLOPs per sample, over all views", "type": "log", "tickformat": "~s"}
    x_axis["range"] = [math.log10(min(flops) / 2.5), math.log10(max(flops) * 2.5)]
    x_axis["dtick"] = "D2" if max(flops) < 1000 * min(flops) else 1
    return _chart(traces, 440, x_axis, {"title": f"Validation {scored[0][0].origin.score_name}, %"})


def _chart(traces: list[go.Scatter], height: int, x_axis: dict[str, Any], y_axis: dict[str, Any]) -> go.Figure:
    legend = {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"}
    margin = {"l": 0, "r": 0, "t": 30, "b": 0}
    layout = {"height": height, "xaxis": x_axis, "yaxis": y_axis, "legend": legend, "margin": margin}
    return go.Figure(traces, layout | {"showlegend": True})
