"""The colours of classes and layers, readable on the light and on the dark theme."""

from collections.abc import Callable

import numpy as np
from plotly.colors import sample_colorscale, unlabel_rgb

UNLABELLED_COLOR = "#9a9a9a"

# Found by annealing distances in OKLab. Any six in a row (the parts of one ShapeNet category) stay apart with
# protanopia, deuteranopia or tritanopia, and the first forty (NYUv2) are as far from one another as they would go.
_CLASS_COLORS = (
    *("#0072b2", "#e69f00", "#16605a", "#ef5b70", "#83cdf6", "#96790c", "#419dc3", "#a51314", "#583fc2", "#92bb01"),
    *("#f6b6f8", "#1be597", "#ce5ab3", "#a1216f", "#418900", "#71a65f", "#6c4f0b", "#dbcb91", "#904bc9", "#f088d0"),
    *("#238372", "#b16df4", "#1d6101", "#1eb94d", "#842f9c", "#8ed6b5", "#c2a7e8", "#9270a7", "#cc2a50", "#008cfc"),
    *("#ca8546", "#1d558f", "#1ccacb", "#fcbf00", "#a65335", "#676ddf", "#f96809", "#664a7e", "#04b7fe", "#f1a59e"),
    *("#aa6874", "#c2d51c", "#6581c3", "#b4a300", "#1148c2", "#5dc58b", "#873d4c", "#c55e03", "#0ddef8", "#7d85fd"),
)


def class_color(label: int) -> str:
    """`#rrggbb` for a class, grey for -1. Colours repeat after fifty classes."""
    return UNLABELLED_COLOR if label < 0 else _CLASS_COLORS[label % len(_CLASS_COLORS)]


def label_image(labels: np.ndarray) -> np.ndarray:
    """Integer labels of any shape as uint8 RGB, in the colours that they have in 3D."""
    return color_table([*_CLASS_COLORS, UNLABELLED_COLOR])[np.where(labels < 0, -1, labels % len(_CLASS_COLORS))]


def paint_for(suffix: str, has_colors: bool, asked: bool = False) -> Callable[[np.ndarray], np.ndarray] | None:
    """For `Labelled`. A viewer would show nothing of the labels in a PLY without colours, so that is always painted."""
    return label_image if asked or (suffix.lower() == ".ply" and not has_colors) else None


def color_table(colors: list[str]) -> np.ndarray:
    """(N, 3) uint8, from `#rrggbb`."""
    return np.array([list(bytes.fromhex(color[1:])) for color in colors], np.uint8)


def layer_colors(count: int) -> list[str]:
    """`count` colours from dark to light, for the layer that woke a site."""
    # The ends of the scale would vanish against one theme or the other.
    samples = sample_colorscale("Plasma", np.linspace(0.27, 0.87, count).tolist())
    return ["#" + bytes(round(channel) for channel in unlabel_rgb(sample)).hex() for sample in samples]


def depth_image(depth: np.ndarray) -> np.ndarray:
    """(H, W) metres as uint8 grey: white at the farthest, and black where nothing was measured."""
    measured = np.where((depth > 0) & (depth < np.inf), depth, 0)
    return (measured * (255 / (measured.max(initial=0) or 1))).astype(np.uint8)
