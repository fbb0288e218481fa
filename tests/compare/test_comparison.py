import csv
import io

import numpy as np
import plotly.graph_objects as go
import pytest

from sscn.errors import InputError
from sscn.experiments.comparison.difference import Difference, differing_settings
from sscn.experiments.comparison.published import published_on
from sscn.experiments.comparison.results import Benchmark, benchmarks_of, front_of, matching, points_of
from sscn.experiments.comparison.tables import results_csv, table_4
from sscn.figures.difference import confusion_chart, paired_chart, sample_chart
from sscn.figures.series import in_series
from sscn.figures.tradeoff import published_layer, tradeoff_chart
from tests.compare.made_up import NYUV2, results

FIGURE_5 = Benchmark("shapenet", "rotated", "", True)


def test_only_whole_copies_of_public_data_share_a_benchmark(add_run):
    own = {"dataset": "yard", "protocol": "custom"}
    add_run("aligned", settings={"protocol": "aligned"})
    add_run("ours", shipped=True)
    add_run("another-copy", data_fingerprint="bbbbbbbb")
    add_run("part", complete=False)
    add_run("another-part", complete=False, data_fingerprint="bbbbbbbb")
    add_run("yard", settings=own)
    add_run("changed-yard", settings=own, data_fingerprint="bbbbbbbb")
    found = results()
    benchmarks = benchmarks_of(found.values())
    assert benchmarks[0] == found["ours"].benchmark == found["another-copy"].benchmark == FIGURE_5
    assert len({benchmark.title for benchmark in benchmarks}) == len(found) - 1
    assert found["ours"].benchmark.dataset_at_hand().name == "generated-shapes"
    assert found["yard"].benchmark.dataset_at_hand() is None


def test_a_lucky_seed_does_not_reach_the_front(add_run):
    for seed, score in enumerate((60, 75, 63)):
        add_run(f"seed-{seed}", score, 2e7, {"seed": seed})
    add_run("steady", 70, 1e7, {"model.blocks": 2})
    points = points_of(results().values())
    assert [point.first.name for point in front_of(points)] == ["steady"]
    (bars,) = [trace for trace in go.Figure(tradeoff_chart(in_series(points, "family"))).data if trace.error_y.array]
    assert (bars.y, bars.error_y.array, bars.error_y.arrayminus) == ((66,), (9,), (6,))


def test_markers_show_the_budget_the_owner_and_the_marked(add_run):
    add_run("long", 75, 1e7, {"training.epochs": 8}, shipped=True)
    add_run("<b>short", 70, 2e7, {"training.epochs": 1})
    figure = go.Figure(tradeoff_chart(in_series(points_of(results().values()), "family"), marked=["<b>short"]))
    traces = {trace.name: trace for trace in figure.data}
    markers = traces["ssc-unet"]
    assert markers.customdata == ("long", "<b>short") and markers.marker.symbol == ("square", "square-open")
    assert markers.marker.size == (traces["8 k samples seen"].marker.size, traces["1 k samples seen"].marker.size)
    assert markers.marker.size[0] > 2 * markers.marker.size[1]
    assert [(note.text, note.y) for note in figure.layout.annotations] == [("<b>&lt;b&gt;short</b>", 70)]
    assert "<b>short" not in markers.text[1]


@pytest.mark.parametrize(
    ("by", "sizes"),
    [
        ("method", {"SSCN": 2, "dense 3D": 1}),
        ("architecture", {"FCN": 1, "U-Net": 1}),
        ("scale", {"S = 8": 1, "S = 16": 1}),
        ("input.scale", {"input.scale = 8": 1, "input.scale = 16": 2}),
    ],
)
def test_the_views_of_figure_5(add_run, by, sizes):
    for family, scale in (("ssc-unet", 16), ("ssc-fcn", 8), ("dense-3d", 16)):
        add_run(family, settings={"model.family": family, "input.scale": scale})
    series = in_series(points_of(results().values()), by)
    assert [(one.name, len(points)) for one, points in series.items()] == list(sizes.items())


def test_a_filter_takes_parts_of_names_and_settings(add_run):
    add_run("Wide-1", settings={"model.widths": [32, 64], "training.epochs": 8})
    add_run("wide-2", settings={"training.epochs": 80})
    for words, expected in (("WIDE", 2), ("wide epochs=8", 1), ("model.widths=[32, 64]", 1), ("no=such", 0), ("", 2)):
        assert len(matching(results().values(), words)) == expected, words


def test_published_figures_stay_in_the_test_view_and_off_the_front(add_run):
    assert not published_on(FIGURE_5, "val")
    assert not published_on(FIGURE_5._replace(fingerprint="aaaaaaaa", complete=False), "test")
    add_run("ours", test=50)
    points = points_of(results("test").values())
    for benchmark in (FIGURE_5, FIGURE_5._replace(protocol="aligned")):
        layer = published_layer(published_on(benchmark, "test"), "family", "FLOPs")
        figure = go.Figure(tradeoff_chart(in_series(points, "family"), published=layer))
        assert layer and all(trace["name"].endswith((", paper", ", reported")) for trace in layer)
        assert next(trace.y for trace in figure.data if trace.name == "Pareto front") == (50,)
    assert not published_layer(published_on(FIGURE_5, "test"), "family", "parameters")


def test_table_4_has_published_figures_only_beside_test_scores(add_run):
    add_run("nyuv2-a", 55, 1.5e9, NYUV2 | {"training.epochs": 12}, shipped=True, test=54)
    add_run("nyuv2-b", 99, settings=NYUV2, test=99)  # a user's, so it has no row
    (row,) = table_4(list(results().values()), "val")
    assert (row["Measured accuracy"], row["Epochs"], row["FLOPs"]) == ("55.0 %", "12", "1.5 G")
    assert "Published" not in row
    rows = table_4(list(results("test").values()), "test")
    assert [(row["Measured accuracy"], row["Published"]) for row in rows] == [
        ("", "61.5 % at 28.5 GFLOPs (reported)"),
        ("", "50.8 % (paper)"),
        ("54.0 %", "64.1 % (paper)"),
        ("", "68.5 % at 17.9 GFLOPs (reported)"),
    ]


def test_names_stay_text_in_csv(add_run):
    for seed, name in enumerate(("=1+1", "@sum", "007", "2024-01-05", "3d-net", "größer, 2")):
        add_run(name, 80 - seed, settings={"seed": seed})
    content = results_csv(points_of(results().values()), {"3d-net": 2.5})
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
    assert [row["name"] for row in rows] == ["'=1+1", "'@sum", "'007", "'2024-01-05", "3d-net", "größer, 2"]
    assert [rows[4][key] for key in ("score", "seed_mean", "latency_ms", "seed")] == ["76.0", "77.5", "2.5", "4"]


def test_where_two_runs_differ(add_run):
    add_run("a")
    add_run(
        "b",
        settings={"input.scale": 16},
        class_iou={"mug grip": 20, "mug body": 95, "cap crown": None},
        confusion=[[2, 8, 0], [0, 90, 0], [0, 0, 0]],
        per_sample={"mug-1": 65, "mug-2": 40, "mug-3": 80, "mug-4": 0},
    )
    add_run("other-classes", class_iou={"one": 1}, confusion=[[1]])
    found = results()
    assert differing_settings(found["a"], found["b"]) == [("input.scale", "32", "16")]
    difference = Difference.between(found["a"], found["b"])
    assert difference.classes() == (["mug handle", "mug body"], [50, 90], [20, 95])
    samples = difference.samples()
    assert samples.names == ["mug-2", "mug-3", "mug-1"]
    assert samples.lead_margin() == pytest.approx(4.303 * np.std([30, 0, -5], ddof=1) / 3**0.5, rel=1e-3)
    cells = go.Figure(confusion_chart(difference.confusion(), "difference")).data[0]
    assert [list(row) for row in cells.z] == [[40, -40, 0], [2.2, -2.2, 0], [None] * 3]
    assert difference.confusion("mug").classes == ["mug handle", "mug body"]
    assert go.Figure(sample_chart(samples)).data[1].y == (70, 80, 60)
    assert go.Figure(paired_chart(difference.classes(), "IoU")).data[2].y == (20, 95)
    with pytest.raises(InputError, match="same classes"):
        Difference.between(found["a"], found["other-classes"])
