"""Two runs, A and B, side by side: by class, by sample, and in what they confuse."""

from typing import Any

import numpy as np

from sscn.experiments.comparison.difference import Confusion, Pairs
from sscn.figures.charts import Chart, as_text, axis, flat_chart
from sscn.figures.palette import UNLABELLED_COLOR, class_color

_COLORS = {"A": class_color(0), "B": class_color(1)}


def paired_chart(pairs: Pairs, score_name: str) -> Chart:
    """Both scores of each class, joined by a line."""
    names = [as_text(name) for name in pairs.names]
    joins = {
        "x": [name for name in names for _ in range(3)],
        "y": [score for a, b in zip(pairs.a, pairs.b, strict=True) for score in (a, b, None)],
        "mode": "lines",
        "line": {"color": UNLABELLED_COLOR, "width": 2},
        "hoverinfo": "skip",
        "showlegend": False,
    }
    ends = [
        {
            "x": names,
            "y": scores,
            "name": run,
            "mode": "markers",
            "marker": {"color": _COLORS[run], "symbol": symbol, "size": 10},
            "hovertemplate": "%{y:.1f} %",
        }
        for run, scores, symbol in (("A", pairs.a, "circle"), ("B", pairs.b, "diamond"))
    ]
    x_axis = _name_axis(names) | {"range": [-0.7, len(names) - 0.3]}
    return flat_chart([joins, *ends], 420, x_axis, axis(f"{score_name}, %"), hovermode="x unified")


def sample_chart(pairs: Pairs) -> Chart:
    """Each sample's two scores, with its name as custom data. Off the diagonal, one run is ahead."""
    low, high = min(*pairs.a, *pairs.b) - 2, max(*pairs.a, *pairs.b) + 2
    diagonal = {"x": [low, high], "y": [low, high], "mode": "lines", "line": {"color": UNLABELLED_COLOR, "width": 1}}
    samples = {
        "x": pairs.b,
        "y": pairs.a,
        "customdata": pairs.names,
        "text": [as_text(name) for name in pairs.names],
        "mode": "markers",
        "marker": {
            "color": np.sign(pairs.leads).tolist(),
            "colorscale": [[0, _COLORS["B"]], [0.5, UNLABELLED_COLOR], [1, _COLORS["A"]]],
            "cmin": -1,
            "cmax": 1,
            "size": 5 if len(pairs.names) > 300 else 9,
            "opacity": 0.6,
        },
        "hovertemplate": "%{text}<br>A: %{y:.1f} %, B: %{x:.1f} %<extra></extra>",
    }
    axes = (axis(f"{run}'s score, %", range=[low, high], showgrid=True) for run in "BA")
    return flat_chart([diagonal | {"hoverinfo": "skip"}, samples], 420, *axes, showlegend=False, hovermode="closest")


def confusion_chart(confusion: Confusion, shown: str) -> Chart:
    """`shown` is A or B for that run's matrix, and anything else for A's less B's."""
    shares = {"A": confusion.a, "B": confusion.b}.get(shown, confusion.a - confusion.b)
    names = [as_text(name) for name in confusion.classes]
    few = len(names) <= 12
    # A clear zero suits both themes, but plotly picks the colour of a cell's number as if it were opaque.
    zero = "#f3f5f8" if few else "rgba(154, 154, 154, 0.08)"
    if shown in _COLORS:
        scale = {"colorscale": [[0, zero], [1, _COLORS[shown]]], "zmin": 0, "zmax": 100}
    else:
        scale = {"colorscale": [[0, _COLORS["B"]], [0.5, zero], [1, _COLORS["A"]]], "zmid": 0}
    cells = scale | {
        "type": "heatmap",
        "x": names,
        "y": names,
        "z": np.ma.masked_invalid(shares.round(1)).tolist(),
        "xgap": 1,
        "ygap": 1,
        "texttemplate": "%{z}" if few else "",
        "hoverongaps": False,
        "colorbar": {"thickness": 12, "ticksuffix": " %"},
        "hovertemplate": "%{y} labelled as %{x}: %{z} %<extra></extra>",
    }
    x_axis = axis("Prediction") | _name_axis(names)
    y_axis = axis("Truth", autorange="reversed") | _name_axis(names) | {"tickangle": 0}
    return flat_chart([cells], max(420, 170 + 11 * len(names)), x_axis, y_axis, showlegend=False)


def _name_axis(names: list[str]) -> dict[str, Any]:
    crowded = {"tickangle": -90, "tickfont": {"size": 10}} if len(names) > 25 else {}
    return {"type": "category", "dtick": 1, "showgrid": False} | crowded
