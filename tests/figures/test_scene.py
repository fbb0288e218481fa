import base64
import itertools

import numpy as np
import plotly.graph_objects as go
import pytest

from sscn.errors import InputError
from sscn.figures.palette import UNLABELLED_COLOR, class_color, label_image, layer_colors
from sscn.figures.scene import Group, colored_cloud, extent_of, grouped_cloud, labelled_cloud, scalar_cloud

NAMES = ["back", "seat", "<i>leg</i>"]
POINTS = np.random.default_rng(0).normal(size=(500, 3)) * [1, 5, 0.2]
LABELS = np.arange(500) % 4 - 1
RGB = np.random.default_rng(1).integers(0, 256, (500, 3), np.uint8)

# Protanopia, deuteranopia and tritanopia on linear RGB (Machado, Oliveira and Fernandes, 2009).
COLOR_BLINDNESS = [
    [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
]


def class_colors(count):
    return [class_color(label) for label in range(count)]


def shown_count(figure):
    return figure["layout"]["meta"]["shown"]


def decoded(array):
    return np.frombuffer(base64.b64decode(array["bdata"]), array["dtype"])


def drawn(figure):
    """The rows that a figure draws, in order, and where it draws them."""
    rows, *axes = (np.concatenate([decoded(t[name]) for t in figure["data"]]) for name in ("customdata", *"xyz"))
    order = rows.argsort()
    return rows[order], np.stack(axes, axis=1)[order]


def linear_rgb(colors):
    rgb = np.array([list(bytes.fromhex(color[1:])) for color in colors]) / 255
    return np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)


def oklab(linear):
    cones = np.array([[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.6300]])
    opponents = np.array([[0.2105, 0.7936, -0.0041], [1.9780, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]])
    return np.cbrt(linear.clip(0, 1) @ cones.T) @ opponents.T


def luminance(colors):
    return linear_rgb(colors) @ [0.2126, 0.7152, 0.0722]


def smallest_gap(colors):
    return min(np.linalg.norm(a - b) for a, b in itertools.combinations(colors, 2))


@pytest.mark.parametrize("vision", [np.eye(3), *COLOR_BLINDNESS])
def test_six_classes_in_a_row_stay_apart_for_every_reader(vision):
    seen = oklab(linear_rgb(class_colors(60)) @ np.transpose(vision))
    assert min(smallest_gap(seen[first : first + 6]) for first in range(55)) > 0.1


def test_forty_classes_differ_from_one_another_and_from_grey():
    assert smallest_gap(oklab(linear_rgb([*class_colors(40), UNLABELLED_COLOR]))) > 0.07


def test_colours_show_on_both_themes():
    levels = luminance(class_colors(50) + layer_colors(9)) + 0.05
    assert (1.05 / levels).min() > 1.5
    assert (levels / (luminance(["#11151b"]) + 0.05)).min() > 1.9


def test_later_layers_are_lighter():
    assert (np.diff(luminance(layer_colors(9))) > 0).all()
    assert layer_colors(1) == layer_colors(9)[:1]


def test_a_class_keeps_its_colour_and_its_points():
    figure = labelled_cloud(POINTS, LABELS, NAMES)
    assert [trace["meta"] for trace in figure["data"]] == [*NAMES, "unlabelled"]
    for label, trace in zip([0, 1, 2, -1], figure["data"], strict=True):
        assert (LABELS[decoded(trace["customdata"])] == label).all()
        assert trace["marker"]["color"] == "#" + label_image(np.array([label])).tobytes().hex()
    (alone,) = labelled_cloud(POINTS, np.full(500, 2), NAMES)["data"]
    assert alone["marker"]["color"] == class_colors(3)[2]
    assert "<" not in alone["name"]


@pytest.mark.parametrize("offset", [0, 5e7])
def test_the_picture_is_the_cloud_scaled_and_turned_y_up(offset):
    _, positions = drawn(labelled_cloud(POINTS + offset, LABELS, NAMES))
    transform = np.linalg.lstsq(POINTS - POINTS[0], positions - positions[0])[0]
    assert transform / transform[1, 2] == pytest.approx(np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]]), abs=1e-4)
    assert transform[1, 2] > 0 and np.abs(positions).max() < 0.5


def test_a_shared_extent_gives_one_scale():
    extent = extent_of(POINTS, 2 * POINTS)
    small, large = (drawn(colored_cloud(cloud, RGB, extent=extent))[1] for cloud in (POINTS, 2 * POINTS))
    assert np.ptp(large, axis=0) == pytest.approx(2 * np.ptp(small, axis=0))


def test_thinning_keeps_the_same_points_in_every_kind_of_figure():
    groups = [Group("a", "#000", POINTS[:200]), Group("none", "#000", POINTS[:0]), Group("b", "#fff", POINTS[200:])]
    colored = colored_cloud(POINTS, RGB, max_points=50)
    grouped = grouped_cloud(groups, max_points=50)
    rows, positions = drawn(colored)
    assert len(set(rows)) == 50
    assert colored["data"][0]["marker"]["color"] == ["#" + color.tobytes().hex() for color in RGB[rows]]
    assert decoded(grouped["data"][2]["customdata"]).tolist() == rows[rows >= 200].tolist()
    for figure in (colored, grouped, labelled_cloud(POINTS, LABELS, NAMES, max_points=50)):
        assert shown_count(figure) == 50
        np.testing.assert_array_equal(drawn(figure)[1], positions)
        go.Figure(figure)  # validates every attribute


def test_values_keep_their_points_and_state_their_range():
    figure = scalar_cloud(POINTS, POINTS[:, 1], "height", max_points=50)
    (trace,) = figure["data"]
    assert decoded(trace["marker"]["color"]) == pytest.approx(POINTS[decoded(trace["customdata"]), 1])
    assert (trace["marker"]["cmin"], trace["marker"]["cmax"]) == (POINTS[:, 1].min(), POINTS[:, 1].max())
    go.Figure(figure)

    scale = scalar_cloud(POINTS, POINTS[:, 1], "height", limits=(0, 0.5))["layout"]["meta"]["scale"]
    assert (scale["name"], scale["low"], scale["high"]) == ("height", "0", "0.5")
    assert (np.diff(luminance(scale["colors"])) > 0.03).all()  # so that no reader needs the hues


@pytest.mark.parametrize("count", [0, 1])
def test_clouds_without_extent_can_be_drawn(count):
    rows, positions = drawn(colored_cloud(POINTS[:count], RGB[:count], view="frame"))
    assert len(rows) == count and not positions.any()
    assert shown_count(labelled_cloud(POINTS[:count], LABELS[:count], NAMES)) == count


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: labelled_cloud(POINTS[:, :2], LABELS, NAMES), r"\(N, 3\)"),
        (lambda: labelled_cloud(POINTS, LABELS[1:], NAMES), "one label"),
        (lambda: labelled_cloud(POINTS, LABELS, NAMES[:2]), "no name"),
        (lambda: colored_cloud(POINTS, RGB / 255), "uint8"),
        (lambda: colored_cloud(POINTS * np.nan, RGB), "finite"),
        (lambda: scalar_cloud(POINTS, LABELS * np.nan, "confidence"), "finite value"),
    ],
)
def test_bad_input_is_explained(draw, message):
    with pytest.raises(InputError, match=message):
        draw()
