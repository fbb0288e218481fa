"""A network's diagram, and its cost beside its twins'."""

import math

from sscn.experiments.describe import count_text
from sscn.experiments.sizing.blueprint import KINDS, Blueprint, Kind, kind_of
from sscn.figures.charts import Chart, Trace, axis, flat_chart
from sscn.figures.palette import UNLABELLED_COLOR, class_color

_STEP_COLORS = {
    "convolution": class_color(0),
    "down": class_color(1),
    "up": class_color(3),
    "pointwise": class_color(2),
}
_KIND_COLORS: dict[Kind, str] = {"SSC": class_color(0), "SC": class_color(1), "dense": UNLABELLED_COLOR}
_HEIGHT = 300


def step_name(plan: Blueprint, index: int) -> str:
    layer, kind = plan.layers[index], kind_of(plan.card)
    if layer.step == "pointwise":
        return "1 × 1"
    own = {"convolution": kind, "down": "SC, stride 2", "up": "DC"}
    return (
        {"convolution": "dense", "down": "stride 2", "up": "transposed"}[layer.step]
        if kind == "dense"
        else own[layer.step]
    )


def diagram(plan: Blueprint) -> Chart:
    """Layers from left to right, one row per scale. A box's height grows with its planes."""
    layers, costs = plan.layers, plan.own.layers
    widest, deepest = max(layer.out_planes for layer in layers), max(layer.scale for layer in layers)
    path = {"x": list(range(1, len(layers) + 1)), "y": [layer.scale for layer in layers]}
    line = {"mode": "lines", "hoverinfo": "skip", "zorder": -1}
    traces = [line | path | {"line": {"color": UNLABELLED_COLOR}, "showlegend": False}]
    if side := _side_paths(plan):
        traces.append(line | side | {"line": {"color": UNLABELLED_COLOR, "dash": "dot"}})
    for step, color in _STEP_COLORS.items():
        if rows := [row for row, layer in enumerate(layers[: len(costs)]) if layer.step == step]:
            heights = [0.9 * math.sqrt(layers[row].out_planes / widest) for row in rows]
            traces.append(
                {
                    "type": "bar",
                    "name": step_name(plan, rows[0]),
                    "x": [row + 1 for row in rows],
                    "y": heights,
                    "base": [layers[row].scale - height / 2 for row, height in zip(rows, heights, strict=True)],
                    "width": 0.7,
                    "text": [str(layers[row].out_planes) for row in rows],
                    "textposition": "inside",
                    "insidetextanchor": "middle",
                    "marker": {"color": color},
                    "hovertext": [
                        f"{costs[row].in_planes} to {costs[row].out_planes} planes<br>{costs[row].sites:,} sites<br>"
                        f"{count_text(costs[row].flops)} FLOPs"
                        for row in rows
                    ],
                    "hoverinfo": "text+name",
                }
            )
    scales = list(range(deepest + 1))
    names = [f"1/{2**scale}" if scale else "full" for scale in scales]
    x_axis = axis("Layer", range=[0.4, len(layers) + 0.6], tickformat="d")
    y_axis = axis("Resolution", range=[deepest + 0.5, -0.5], tickvals=scales, ticktext=names, showgrid=False)
    return flat_chart(traces, _HEIGHT, x_axis, y_axis | {"zeroline": False}, barmode="overlay", dragmode=False)


def twins_chart(plan: Blueprint) -> Chart:
    """Each layer's FLOPs under the three kinds of convolution."""
    traces = [
        {
            "name": kind,
            "x": list(range(1, len(plan.costs[kind].layers) + 1)),
            "y": [layer.flops for layer in plan.costs[kind].layers],
            "mode": "lines+markers",
            "line": {"color": _KIND_COLORS[kind], "width": 3 if kind == kind_of(plan.card) else 1.5},
            "hovertemplate": "%{y:.3s}",
        }
        for kind in KINDS
    ]
    y_axis = axis("FLOPs", type="log", tickformat="~s", dtick=1)
    return flat_chart(traces, _HEIGHT, axis("Layer", tickformat="d"), y_axis, hovermode="x unified")


def layer_rows(plan: Blueprint) -> list[dict[str, object]]:
    """Each layer's own cost, and then its twins'."""
    own, has_reach = kind_of(plan.card), plan.card.model.family != "shape-context"
    rows = []
    for index, layer in enumerate(plan.layers):
        row = {"layer": index + 1, "kind": step_name(plan, index), "planes": f"{layer.in_planes} → {layer.out_planes}"}
        for kind in (own, *(kind for kind in KINDS if kind != own)):
            for cost in plan.costs[kind].layers[index : index + 1]:
                prefix = "" if kind == own else f"{kind} "
                row |= {f"{prefix}sites": cost.sites, f"{prefix}FLOPs": cost.flops, f"{prefix}memory": cost.activations}
            if kind == own:
                row |= {"parameters": layer.parameters} | ({"reach": layer.reach} if has_reach else {})
        rows.append(row)
    return rows


def _side_paths(plan: Blueprint) -> Trace | None:
    """From the last layer before each halving: to the matching DC in a U-Net, and to the classifier in an FCN."""
    starts, segments = [], []
    for number, layer in enumerate(plan.layers, 1):
        if layer.step == "down":
            starts.append((number - 1, layer.scale - 1))
        elif layer.step == "up":
            segments.append((*starts.pop(), number))
    name = "skip, concatenated" if segments else "to the classifier"
    segments += [(start, scale, len(plan.layers) + 1) for start, scale in starts]
    x = [end for start, _, stop in segments for end in (start, stop, None)]
    return {"name": name, "x": x, "y": [end for _, scale, _ in segments for end in (scale, scale, None)]} if x else None
