"""Voxels as cubes, or as squares where there are too many to draw quickly."""

from collections.abc import Callable
from itertools import product

import numpy as np

from sscn.figures.scene import Figure

_MOST_CUBES = 2500
_CORNERS = np.array(list(product((-0.46, 0.46), repeat=3)))  # a little short, so that single voxels show
_FACES = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])
_TRIANGLES = np.concatenate([_FACES[:, [0, 1, 2]], _FACES[:, [0, 2, 3]]])
_LIGHT = {"ambient": 0.66, "diffuse": 0.5, "specular": 0, "fresnel": 0, "facenormalsepsilon": 0}

Draw = Callable[[np.ndarray, np.ndarray], Figure]
"""From points and a label or value for each, as `labelled_cloud` and `scalar_cloud` do."""


def cubes(draw: Draw, centres: np.ndarray, values: np.ndarray, edges: np.ndarray, radius: float) -> Figure:
    """The rows of `edges` (3, 3) are one voxel's. `radius` is that of the figure's extent."""
    if len(centres) > _MOST_CUBES:
        figure, size = draw(centres, values), float(np.clip(110 * np.linalg.norm(edges[0]) / radius, 2, 8))
        for trace in figure["data"]:
            trace["marker"]["size"] = size
        return figure
    figure = draw((centres[:, None] + _CORNERS @ edges).reshape(-1, 3), values.repeat(len(_CORNERS)))
    if "scale" in figure["layout"]["meta"]:
        (trace,) = figure["data"]
        marker = trace["marker"]
        trace |= {key: marker[key] for key in ("colorscale", "cmin", "cmax")} | _mesh(len(centres), "%{intensity:.3~g}")
        trace |= {"intensity": marker.pop("color"), "showscale": False}
        return figure
    labels, counts = np.unique(values, return_counts=True)
    for trace, count in zip(figure["data"], counts[np.argsort(labels < 0, kind="stable")], strict=True):
        trace |= _mesh(count, "%{fullData.name}") | {"color": trace["marker"]["color"]}
    return figure


def _mesh(count: int, hover: str) -> dict[str, object]:
    i, j, k = (_TRIANGLES + len(_CORNERS) * np.arange(count)[:, None, None]).reshape(-1, 3).T.tolist()
    look = {"flatshading": True, "lighting": _LIGHT, "hovertemplate": f"{hover}<extra></extra>"}
    return {"type": "mesh3d", "i": i, "j": j, "k": k, **look}
