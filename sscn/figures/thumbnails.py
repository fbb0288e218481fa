"""Small pictures of samples, drawn without the 3D viewer so that dozens fit on a page."""

import base64
import io

import numpy as np
from PIL import Image

from sscn.data.sample import Sample
from sscn.figures.palette import label_image

_WIDTH, _HEIGHT = 160, 120
_MOST_POINTS = 30_000
# Right, up and towards the eye, which is where the viewer's is for a shape.
_EYE = np.array([[0.740, 0.0, -0.673], [-0.282, 0.908, -0.311], [0.611, 0.420, 0.672]])


def thumbnail(sample: Sample) -> str:
    """A data URL: a frame's photograph, or a cloud in the colours of its labels."""
    file = io.BytesIO()
    if sample.depth is not None and sample.colors is not None:
        photo = Image.fromarray(sample.colors.reshape(*sample.depth.shape, 3))
        photo.thumbnail((_WIDTH, _HEIGHT))
        photo.save(file, kind := "jpeg", quality=80)
    else:
        Image.fromarray(_splatted(sample)).save(file, kind := "png", compress_level=3)
    return f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"


def _splatted(sample: Sample) -> np.ndarray:
    some = sample.subset(slice(None, None, 1 + len(sample) // _MOST_POINTS))
    picture = np.zeros((_HEIGHT, _WIDTH, 4), np.uint8)
    points = some.points[some.usable]
    if not len(points) or some.labels is None:
        return picture
    x, y, near = np.einsum("ij,pj->ip", _EYE, points - points[0], order="C")
    zoom = 0.92 / (max(np.ptp(x) / _WIDTH, np.ptp(y) / _HEIGHT) or 1)
    column = (_WIDTH / 2 + zoom * (x - (x.min() + x.max()) / 2)).astype(int)
    row = (_HEIGHT / 2 - zoom * (y - (y.min() + y.max()) / 2)).astype(int)
    shade = 0.65 + 0.35 * (near - near.min()) / (np.ptp(near) or 1)
    colors = np.full((len(points), 4), 255, np.uint8)
    colors[:, :3] = label_image(some.labels[some.usable]) * shade[:, None]
    order = np.argsort(near)  # the nearest is drawn last, two pixels wide
    picture[row[order, None] + [0, 0, 1, 1], column[order, None] + [0, 1, 0, 1]] = colors[order, None]
    return picture
