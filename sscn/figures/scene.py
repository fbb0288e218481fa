"""Point clouds as plotly 3D figures: Y up, true proportions, no axes.

Figures are plain dicts, which skips plotly's slow validation; `plotly.graph_objects.Figure` accepts them.
"""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from sscn.errors import InputError
from sscn.figures.charts import as_text
from sscn.figures.palette import class_color

Figure = dict[str, Any]
View = Literal["shape", "frame"]
"""A shape is seen from the front and above; an RGB-D frame from behind its camera, at the origin looking along -Z."""

MAX_POINTS = 20_000
_MAX_ROUND_MARKERS = 1_000  # a disc is drawn as dozens of triangles, a square as two
# Viridis, with ends that show on both themes.
_SCALE = ("#4a3f9e", "#31688e", "#21918c", "#35b779", "#84cc45", "#edd000")


@dataclass(frozen=True)
class Group:
    """Points, (N, 3), that share a name in the legend and a colour."""

    name: str
    color: str
    points: np.ndarray


@dataclass(frozen=True)
class Extent:
    """The ball that fills a pane. Panes given the same extent have the same scale."""

    center: np.ndarray
    radius: float


def extent_of(*clouds: np.ndarray) -> Extent:
    """The ball around the common bounding box of (N, 3) clouds."""
    axes = np.concatenate([_checked(cloud).T for cloud in clouds], axis=1).astype(np.float64, order="C")
    if not axes.size:
        return Extent(np.zeros(3), 1.0)
    low, high = axes.min(axis=1), axes.max(axis=1)
    if not np.isfinite([low, high]).all():
        raise InputError("Points to draw must be finite, but some are NaN or infinite.")
    return Extent((low + high) / 2, float(np.linalg.norm(high - low)) / 2 or 1.0)


def labelled_cloud(
    points: np.ndarray,
    labels: np.ndarray,
    class_names: Sequence[str],
    *,
    view: View = "shape",
    extent: Extent | None = None,
    marker_size: float | None = None,
    max_points: int = MAX_POINTS,
) -> Figure:
    """Points (N, 3) in the colours of their labels (N,), which index `class_names` or are -1."""
    if labels.shape != (len(_checked(points)),):
        raise InputError(f"Expected one label for each of {len(points)} points, not shape {labels.shape}.")
    if len(labels) and labels.max() >= len(class_names):
        raise InputError(f"Label {labels.max()} has no name: there are {len(class_names)} classes.")
    shown = _thin(len(points), max_points)
    shown_labels = labels[shown]
    series = [
        _Series(class_names[label] if label >= 0 else "unlabelled", class_color(label), shown[shown_labels == label])
        for label in sorted(np.unique(shown_labels).tolist(), key=lambda label: (label < 0, label))
    ]
    return _figure(points, series, view, extent, marker_size)


def colored_cloud(
    points: np.ndarray,
    rgb: np.ndarray,
    *,
    view: View = "shape",
    extent: Extent | None = None,
    marker_size: float | None = None,
    max_points: int = MAX_POINTS,
) -> Figure:
    """Points (N, 3) in their own colours, (N, 3) uint8."""
    if rgb.shape != _checked(points).shape or rgb.dtype != np.uint8:
        raise InputError(f"Expected uint8 colours of shape {points.shape}, not {rgb.dtype} of shape {rgb.shape}.")
    shown = _thin(len(points), max_points)
    colors = [f"#{digits}" for digits in rgb[shown].tobytes().hex(" ", 3).split()]
    return _figure(points, [_Series(None, colors, shown)], view, extent, marker_size)


def scalar_cloud(
    points: np.ndarray,
    values: np.ndarray,
    name: str,
    *,
    limits: tuple[float, float] | None = None,
    view: View = "shape",
    extent: Extent | None = None,
    marker_size: float | None = None,
    max_points: int = MAX_POINTS,
) -> Figure:
    """Points (N, 3) coloured by their `values` (N,), from dark to light between `limits` (default: their range)."""
    if values.shape != (len(_checked(points)),) or not np.isfinite(values).all():
        raise InputError(f"Expected one finite value for each of {len(points)} points, not shape {values.shape}.")
    low, high = map(float, limits or ((values.min(), values.max()) if len(values) else (0, 1)))
    shown = _thin(len(points), max_points)
    figure = _figure(points, [_Series(None, _binary(values[shown], "f4"), shown)], view, extent, marker_size)
    (trace,) = figure["data"]
    stops = np.linspace(0, 1, len(_SCALE)).tolist()
    trace["marker"] |= {"colorscale": list(zip(stops, _SCALE, strict=True)), "cmin": low, "cmax": high}
    trace["hovertemplate"] = "<b>%{marker.color:.3~g}</b><br>point %{customdata}<extra></extra>"
    figure["layout"]["meta"]["scale"] = {"name": name, "low": f"{low:.3g}", "high": f"{high:.3g}", "colors": _SCALE}
    return figure


def grouped_cloud(
    groups: Sequence[Group],
    *,
    view: View = "shape",
    extent: Extent | None = None,
    marker_size: float | None = None,
    max_points: int = MAX_POINTS,
) -> Figure:
    """Named groups in given colours. Rows count through the groups in order; empty groups stay in the legend."""
    points = np.concatenate([np.empty((0, 3)), *(_checked(group.points) for group in groups)])
    shown = _thin(len(points), max_points)
    ends = np.cumsum([len(group.points) for group in groups])
    rows = np.split(shown, np.searchsorted(shown, ends))
    series = [_Series(group.name, group.color, rows[i]) for i, group in enumerate(groups)]
    return _figure(points, series, view, extent, marker_size)


def bare_layout(eye: Sequence[float]) -> dict[str, Any]:
    """Plotly's unit cube with nothing around it, seen from `eye`. In that cube Z is up."""
    axis = {"visible": False, "showspikes": False, "range": [-0.5, 0.5]}
    vectors = {"eye": eye, "center": [0, 0, 0], "up": [0, 0, 1]}
    return {
        "margin": {"l": 0, "r": 0, "t": 0, "b": 0},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "legend": {"itemsizing": "constant"},
        "scene": {
            "xaxis": axis,
            "yaxis": axis,
            "zaxis": axis,
            "aspectmode": "cube",
            "dragmode": "turntable",
            "camera": {name: dict(zip("xyz", vector, strict=True)) for name, vector in vectors.items()},
        },
    }


@dataclass(frozen=True)
class _Series:
    name: str | None
    color: str | list[str] | dict[str, str]
    rows: np.ndarray


def _checked(points: np.ndarray) -> np.ndarray:
    if points.ndim != 2 or points.shape[1] != 3:
        raise InputError(f"Expected points of shape (N, 3), not {points.shape}.")
    return points


def _thin(count: int, limit: int) -> np.ndarray:
    """Sorted rows to draw. They depend on the count alone, so panes of one cloud show the same points."""
    if count <= limit:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, limit, replace=False))


def _figure(
    points: np.ndarray, series: list[_Series], view: View, extent: Extent | None, marker_size: float | None
) -> Figure:
    extent = extent or extent_of(points)
    shown = sum(len(one.rows) for one in series)
    marker = {
        "size": marker_size or float(np.clip(200 / np.sqrt(max(shown, 1)), 2.3, 10)),
        "symbol": "circle" if shown <= _MAX_ROUND_MARKERS else "square",
    }
    return {
        "data": [_trace(one, _to_scene(points[one.rows], extent), marker) for one in series],
        "layout": bare_layout(_eye(view, extent)) | {"meta": {"shown": shown, "total": len(points)}},
    }


def _trace(series: _Series, positions: np.ndarray, marker: dict[str, Any]) -> dict[str, Any]:
    trace = {
        "type": "scatter3d",
        "mode": "markers",
        **{axis: _binary(values, "f4") for axis, values in zip("xyz", positions.T, strict=True)},
        "customdata": _binary(series.rows, "u4"),
        "marker": {**marker, "color": series.color},
    }
    if series.name is None:
        return {**trace, "showlegend": False, "hovertemplate": "point %{customdata}<extra></extra>"}
    return {
        **trace,
        "name": as_text(series.name),
        "meta": series.name,
        "showlegend": True,
        "hovertemplate": "<b>%{fullData.name}</b><br>point %{customdata}<extra></extra>",
    }


def _to_scene(points: np.ndarray, extent: Extent) -> np.ndarray:
    """Into plotly's unit cube, whose turntable only has Z up. Centring first keeps far-off clouds exact in float32."""
    x, y, z = ((points - extent.center) / (2.02 * extent.radius)).T
    return np.stack([x, -z, y], axis=1)


def _eye(view: View, extent: Extent) -> list[float]:
    if view == "shape":
        return [0.8, -0.88, 0.55]
    sensor = _to_scene(np.zeros((1, 3)), extent)[0]
    # Back from the sensor, whose view is wider than plotly's, and a little above it, so that depth shows.
    return (sensor + np.array([0.0, -0.3, 0.15])).tolist()


def _binary(values: np.ndarray, dtype: str) -> dict[str, str]:
    return {"dtype": dtype, "bdata": base64.b64encode(values.astype(f"<{dtype}").tobytes()).decode()}
