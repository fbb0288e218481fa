import json
import subprocess
import sys

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from sscn.home import bundled
from sscn.ui.compare import plot as compare_plot
from tests.compare.made_up import NYUV2

PAGE = str(bundled("pages") / "compare.py")


@pytest.fixture
def links(monkeypatch):
    """The queries of the links to Predict, which AppTest cannot make outside the app's menu."""
    found = []
    monkeypatch.setattr(type(st.sidebar), "page_link", lambda *_, query_params, **__: found.append(query_params))
    return found


def opened(**query):
    page = AppTest.from_file(PAGE, default_timeout=120)
    page.query_params.update(query)
    page.run()
    assert not page.exception
    return page


def plotted(page):
    traces = json.loads(page.get("plotly_chart")[0].proto.spec)["data"]
    return {trace["name"]: trace["x"] for trace in traces if "name" in trace}


def captions(page):
    return " ".join(caption.value for caption in page.caption).replace("\\", "")


def test_it_opens_on_figure_5_whatever_is_damaged_or_asked(add_run):
    add_run("nyuv2-best", settings=NYUV2, shipped=True, test=60)
    add_run("fcn", 70, 1e7, {"model.family": "ssc-fcn"}, shipped=True, test=69)
    add_run("mine", 72, 2e7, {"training.epochs": 1}, data_fingerprint="bbbbbbbb")
    (add_run("broken").folder / "run.json").write_text("[]")
    (add_run("bad-test", 71, 3e7).folder / "test-scores.json").write_text("")

    page = opened(benchmark="none", scores="train", by="x", cost="", mark="gone", tab="9")
    assert plotted(page)["Pareto front"] == [1e7, 2e7] and "SSCN (FCN), paper" not in plotted(page)
    assert all(words in captions(page) for words in ("2 copies", "budgets differ", "broken is damaged"))
    assert list(page.dataframe[0].value["name"]) == ["mine", "bad-test", "fcn"]

    page = opened(scores="test")
    assert plotted(page)["Pareto front"] == [1e7] and "SSCN (FCN), paper" in plotted(page)
    assert "bad-test is damaged" in captions(page) and "Figure 5 of the paper" in captions(page)
    assert opened(filter="nothing").info[0].value == "No model fits these choices."
    assert (
        opened(benchmark="nyuv2, nyuv2 protocol, data aaaaaa").selectbox("benchmark").value == "nyuv2, nyuv2 protocol"
    )

    page = opened(tab="Table 4")
    assert "Published" not in page.table[0].value
    assert "Published" in page.button[0].click().run().table[0].value


@pytest.mark.parametrize(("dataset", "linked"), [("generated-shapes", ["mug-2", "mug-1"]), ("shapenet", [])])
def test_samples_link_to_predict_if_their_data_is_here(add_run, links, dataset, linked):
    add_run("one", 75, settings={"dataset": dataset})
    add_run("two", settings={"dataset": dataset, "seed": 1}, per_sample={"mug-1": 65, "mug-2": 40})
    for detail in ("classes", "categories", "confusion"):
        assert opened(tab="Two runs", detail=detail).get("plotly_chart")
    links.clear()
    opened(tab="Two runs", detail="samples")
    both = {"data": "generated-shapes", "model": "one", "versus": "two", "split": "val"}
    assert [query for query in links if query] == [both, *(both | {"name": name} for name in linked)]


def test_latency_is_measured_when_the_host_asks(add_run, monkeypatch):
    add_run("sound")
    add_run("no-weights", settings={"model.blocks": 2}).checkpoint.write_bytes(b"")
    monkeypatch.setattr(compare_plot, "is_guest", lambda: False)
    page = opened(cost="latency")
    assert not page.get("plotly_chart") and "generated samples, as shapenet is not installed" in captions(page)
    page.button("time").click().run()
    assert "weights" in page.warning[0].value
    (milliseconds,) = plotted(page)["ssc-unet"]
    monkeypatch.setattr(compare_plot, "is_guest", lambda: True)
    page = opened(cost="latency")
    assert not page.button and plotted(page)["ssc-unet"] == [milliseconds]


def test_the_page_needs_no_torch():
    script = f"import runpy, sys; runpy.run_path({PAGE!r}); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0
