"""Whole paths through the pages, as users take them."""

import re
from pathlib import Path

from playwright.sync_api import expect

from sscn.data.catalog import add_dataset
from sscn.experiments.runs import list_runs
from tests.browser.actions import choose, drawn_panes, fill, go_to, press

PREDICTION = ("Truth", "Prediction: ", "Errors", "Confidence")


def eye(page):
    return page.evaluate("Object.values(document.querySelector('.sscn-plot').layout.scene.camera.eye)")


def test_from_a_real_sample_through_sizing_and_training_to_the_trade_off(page, start_workbench, real_data):
    shapes, frames = (add_dataset(name, real_data).split("val") for name in ("shapenet", "nyuv2"))
    sample = [shape for shape in shapes if shape.category == "table"][1]
    url = start_workbench().url
    page.goto(f"{url}/data?category=table")
    press(page, "Next")
    expect(page.get_by_test_id("stSidebar")).to_contain_text(sample.name)
    assert drawn_panes(page, "Labels") == [len(sample)]

    go_to(page, "Network")
    expect(page.get_by_test_id("stSidebar")).to_contain_text(sample.name)
    flops = page.get_by_test_id("stMetricValue").first
    before = flops.inner_text()
    fill(page, "Widths", "8, 16")
    expect(flops).not_to_have_text(before)
    press(page, "Send to Train")
    expect(page.locator("code", has_text="sscn train")).to_contain_text("model.widths=8,16")
    press(page, "Train", exact=True)
    expect(page.get_by_role("button", name="Delete")).to_be_visible()
    expect(page.get_by_test_id("stProgress")).to_contain_text("finished")
    ((run,), _) = list_runs()
    assert run.run.config.model.widths == (8, 16)
    assert drawn_panes(page, "A validation sample") == [len(sample)]

    go_to(page, "Predict")
    assert drawn_panes(page, *PREDICTION) == [len(sample)] * 4
    choose(page, "Versus", run.run.name)
    drawn_panes(page, "Truth", "A: .* shapenet-best", f"B: .* {run.run.name}", "Which is right")
    expect(page.locator(".st-key-tradeoff .annotation")).to_have_text("shapenet-best")
    expect(page.get_by_text(f"{run.run.name} has no score on this benchmark")).to_be_visible()  # it saw only a slice

    page.goto(f"{url}/predict?data=nyuv2&views=1")
    assert drawn_panes(page, *PREDICTION) == [len(frames[0])] * 4
    expect(page.get_by_role("img", name="Photograph")).to_be_visible()


def test_without_data_every_page_shows_something_and_links_and_buttons_work(page, start_workbench):
    url = start_workbench().url
    page.goto(f"{url}/predict?category=mug&sample=2&tilt=90&orient=true&views=2")
    (points, *_) = drawn_panes(page, *PREDICTION)
    expect(page.get_by_text("It turned the sample")).to_be_visible()
    home, box = eye(page), page.locator(".sscn-plot").first.bounding_box()
    page.mouse.move(box["x"] + 20, box["y"] + 20)
    page.wait_for_timeout(600)  # plotly ignores a drag for half a second after it draws
    page.mouse.down()
    page.mouse.move(box["x"] + 90, box["y"] + 30, steps=2)
    page.mouse.up()
    press(page, "Download the labels")
    with page.expect_download() as download:
        press(page, "CSV")
    assert len(Path(download.value.path()).read_text().splitlines()) == points + 1
    page.keyboard.press("Escape")

    go_to(page, "Data")
    expect(page.get_by_test_id("stSidebar")).to_contain_text(re.compile(r"mug-\d+ \(generated\)"))
    expect(page).to_have_url(re.compile("sample=2"))
    drawn_panes(page, "Labels")
    assert eye(page) != home
    go_to(page, "Compare")
    expect(page.locator(".st-key-tradeoff .legend")).to_contain_text("ssc-fcn")

    go_to(page, "Train")
    expect(page.get_by_text("no runs")).to_be_visible()
    fill(page, "Widths", "8, **wide**")
    expect(page.get_by_text("not '8, **wide**'")).to_be_visible()
    fill(page, "Epochs", "5000")
    expect(page.locator("code", has_text="sscn train")).to_contain_text("epochs=5000")
    steps = ("Train", "running"), ("Stop", "stopped"), ("Resume", "queued|running"), ("Stop", "stopped")
    for button, status in steps:
        press(page, button, exact=True)
        expect(page.get_by_test_id("stProgress")).to_contain_text(re.compile(status))
    press(page, "Delete")
    press(page, "and its weights")
    expect(page.get_by_text("no runs")).to_be_visible()
    assert list_runs() == ([], {})
