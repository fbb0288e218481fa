"""Score against cost, with the Pareto front."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sscn.experiments.comparison.published import Published
from sscn.experiments.comparison.results import Point, budget_range, front_of
from sscn.experiments.describe import count_text, duration_text
from sscn.figures.charts import Chart, Trace, as_text, axis, flat_chart
from sscn.figures.palette import UNLABELLED_COLOR
from sscn.figures.series import Series, family_series, is_sscn

_COST_TITLES = {
    "FLOPs": "FLOPs per sample, over all views",
    "memory": "Memory: hidden values per sample, over all views",
    "parameters": "Parameters",
    "latency": "Milliseconds per sample on this machine, over all views",
}
_SMALLEST, _USUAL, _LARGEST = 7, 13, 19

Budgets = tuple[int, int] | None


def tradeoff_chart(
    series: Mapping[Series, Sequence[Point]],
    *,
    cost: str = "FLOPs",
    marked: Collection[str] = (),
    published: Sequence[Trace] = (),
    height: int | None = None,
    compact: bool = False,
) -> Chart:
    """The points, at least one, must share their benchmark and split. Each has its first run's name as custom data.

    Without a height, the chart fills its container.
    """
    points = [point for members in series.values() for point in members]
    budgets, first = budget_range(point.first for point in points), points[0].first
    shrink = 0.75 if compact else 1
    front = _line(front_of(points), color="rgba(154, 154, 154, 0.3)", width=9 * shrink)
    traces = [front | {"name": "Pareto front", "showlegend": not compact, "legendrank": 1001}, *published]
    for one, members in series.items():
        group = {"legendgroup": one.name}
        traces.append(_line(front_of(members), color=one.color, width=1.5) | group)
        if repeated := [point for point in members if len(point.runs) > 1]:
            traces.append(_spreads(repeated, one.color, shrink) | group)
        traces.append(_markers(one, members, cost, budgets, shrink) | group)
    if not compact:
        traces += _key(points, budgets)

    costs = [point.cost for point in points] + [x for trace in published if "xaxis" not in trace for x in trace["x"]]
    low, high = math.log10(min(costs) / 1.6), math.log10(max(costs) * 1.6)
    rings, names = _rings(points, marked, (low + high) / 2)
    x_axis = axis(_COST_TITLES[cost], type="log", range=[low, high], showgrid=True)
    x_axis |= {"tickformat": "~g" if cost == "latency" else "~s", "dtick": "D2" if high - low < 3 - compact else 1}
    split = "" if compact else "Test " if first.summary.split == "test" else "Validation "
    y_axis = axis(f"{split}{first.score_name}, %")
    font = x_axis["tickfont"] = y_axis["tickfont"] = {"size": 11 if compact else 14}
    layout: dict[str, Any] = {
        "annotations": names,
        "hovermode": "closest",
        "legend": {"x": 1.01, "y": 1, "tracegroupgap": 0, "font": font},
        "margin": {"l": 0, "r": 0, "t": 5 if compact else 30, "b": 0},
    }
    if any("xaxis" in trace for trace in published):
        layout["xaxis2"] = {"overlaying": "x", "range": [0, 1], "visible": False, "fixedrange": True}
    return flat_chart([*traces, rings], height, x_axis, y_axis, **layout)


def published_layer(figures: Sequence[Published], by: str, cost: str) -> list[Trace]:
    """Dotted, with crosses. A figure whose cost is not known is a level line."""
    if by == "architecture":
        figures = [figure for figure in figures if figure.family is None or is_sscn(figure.family)]
    traces: list[Trace] = []
    levels = [figure for figure in figures if not figure.flops]
    for figure in figures:
        by_family = figure.family and by in ("family", "method", "architecture")
        color = family_series(str(figure.family), by).color if by_family else UNLABELLED_COLOR
        name, source = as_text(figure.label), as_text(figure.source)
        trace = {"name": name, "line": {"color": color, "dash": "dot", "width": 1.5}, "legendrank": 1003}
        if not figure.flops:
            # The labels are staggered, as close scores would put them on top of one another.
            place = 0.99 - 0.24 * (sorted(levels, key=lambda level: level.scores).index(figure) % 3)
            trace |= {
                "xaxis": "x2",
                "x": [0, place, 1],
                "y": list(figure.scores) * 3,
                "text": ["", f"{name}: {figure.scores[0]:g}", ""],
                "mode": "lines+text",
                "textposition": "top left",
                "textfont": {"size": 11},
                "showlegend": False,
                "hovertemplate": f"{name}: %{{y}} %<br>{source}<extra></extra>",
            }
            traces.append(trace)
        elif cost == "FLOPs" and by != "scale":
            flops, scores = zip(*sorted(zip(figure.flops, figure.scores, strict=True)), strict=True)
            trace |= {
                "x": list(flops),
                "y": list(scores),
                "mode": "lines+markers",
                "marker": {"symbol": "x-thin", "size": 7, "line": {"color": color, "width": 1.5}},
                "hovertemplate": f"{name}: %{{y}} % at %{{x:.3~s}} FLOPs<br>{source}<extra></extra>",
            }
            traces.append(trace)
    return traces


def _line(points: Sequence[Point], **style: Any) -> Trace:
    return _places(points) | {"mode": "lines", "line": style, "hoverinfo": "skip", "showlegend": False}


def _places(points: Sequence[Point]) -> Trace:
    return {"x": [point.cost for point in points], "y": [point.score for point in points]}


def _markers(series: Series, points: Sequence[Point], cost: str, budgets: Budgets, shrink: float) -> Trace:
    points = sorted(points, key=lambda point: not point.first.shipped)  # the legend shows the first one's symbol
    return _places(points) | {
        "name": as_text(series.name),
        "mode": "markers",
        "customdata": [point.first.name for point in points],
        "text": [_hover(point, cost) for point in points],
        "hovertemplate": "%{text}<extra></extra>",
        "marker": {
            "color": series.color,
            "opacity": 1,
            "symbol": [series.symbol + ("" if point.first.shipped else "-open") for point in points],
            "size": [shrink * _size(point.first.samples_seen, budgets) for point in points],
            "line": {"width": [0 if point.first.shipped else 2 * shrink for point in points]},
        },
    }


def _spreads(points: Sequence[Point], color: str, shrink: float) -> Trace:
    """From the worst seed to the best."""
    bars = {
        "array": [max(point.scores) - point.score for point in points],
        "arrayminus": [point.score - min(point.scores) for point in points],
        "color": color,
        "thickness": 1.5,
        "width": 11 * shrink,  # wider than the marker, which may hide a small spread
    }
    return _line(points, width=0) | {"error_y": bars}


def _size(samples_seen: int, budgets: Budgets) -> float:
    if budgets is None:
        return _USUAL
    fewest, most = budgets
    # Over less than a factor of four, sizes differ less.
    share = math.log(most / max(samples_seen, 1)) / math.log(max(most / fewest, 4))
    return round(_LARGEST - share * (_LARGEST - _SMALLEST), 1)


def _hover(point: Point, cost: str) -> str:
    run, scores = point.first, point.scores
    amount = f"{point.cost:.3g} ms" if cost == "latency" else count_text(point.cost)
    unit = {"memory": " hidden values", "latency": ""}.get(cost, f" {cost}")
    seconds = run.entry.curves.processor_seconds
    lines = [
        f"<b>{as_text(run.name)}</b>{' (shipped)' if run.shipped else ''}",
        f"{point.score:.2f} % at {amount}{unit}, over {run.summary.views} view(s)",
        f"{run.config.model.family}, widths {run.settings['model.widths']}",
        f"{run.config.training.epochs:g} epochs: {count_text(run.samples_seen)} samples seen"
        + (f", in {duration_text(seconds)} of processor time" if seconds else ""),
    ]
    if len(scores) > 1:
        lines.insert(2, f"The mean of {len(scores)} runs, from {min(scores):.2f} to {max(scores):.2f}")
    return "<br>".join(lines)


def _key(points: Sequence[Point], budgets: Budgets) -> list[Trace]:
    """Legend entries for what the markers' filling and size mean."""
    entries: list[tuple[str, str, float]] = []
    if not all(point.first.shipped for point in points):
        entries += [("shipped", "circle", 11), ("your runs", "circle-open", 11)]
    entries += [(f"{count_text(seen)} samples seen", "circle", _size(seen, budgets)) for seen in budgets or ()]
    return [
        {
            "x": [None],
            "y": [None],
            "name": name,
            "mode": "markers",
            "legendrank": 1002,
            "marker": {
                "color": UNLABELLED_COLOR,
                "symbol": symbol,
                "size": size,
                "line": {"width": 2 * ("open" in symbol)},
            },
        }
        for name, symbol, size in entries
    ]


def _rings(points: Sequence[Point], marked: Collection[str], middle: float) -> tuple[Trace, list[dict[str, Any]]]:
    """A ring round each marked point, and its name on the side that has room."""
    ringed = [point for point in points if any(run.name in marked for run in point.runs)]
    ringed.sort(key=lambda point: -point.score)
    rings = _places(ringed) | {
        "mode": "markers",
        "marker": {"symbol": "circle-open", "size": 27, "color": UNLABELLED_COLOR, "line": {"width": 2.5}},
        "hoverinfo": "skip",
        "showlegend": False,
    }
    names = [
        {
            "x": (x := math.log10(point.cost)),
            "y": point.score,
            "text": "<br>".join(f"<b>{as_text(run.name)}</b>" for run in point.runs if run.name in marked),
            "xanchor": "right" if x > middle else "left",
            "ax": -14 if x > middle else 14,
            "ay": 26 if number % 2 else -26,
            "standoff": 13,
            "arrowcolor": UNLABELLED_COLOR,
            "arrowwidth": 1,
            "font": {"size": 12},
        }
        for number, point in enumerate(ringed)
    ]
    return rings, names
