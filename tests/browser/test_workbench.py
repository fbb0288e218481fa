"""The whole path, as a user takes it, on a slice of the real data."""

import re

import pytest
from playwright.sync_api import expect

from sscn.data.catalog import add_dataset
from sscn.experiments.runs import list_runs


def choose(page, label, option):
    page.get_by_test_id("stSelectbox").filter(has=page.get_by_text(label, exact=True)).get_by_role("combobox").click()
    page.get_by_role("option", name=option, exact=True).click()


def fill(page, label, text):
    field = page.get_by_label(label, exact=True)
    field.fill(text)
    field.press("Enter")


def go_to(page, name):
    page.get_by_role("link", name=re.compile(f"{name}$")).click()
    expect(page.get_by_role("heading", name=name)).to_be_visible()


def drawn_panes(page, titles):
    """The number of points in each pane, once all are drawn."""
    expect(page.locator(".sscn-viewer[aria-busy=false] .sscn-title")).to_have_text(titles)
    return page.locator(".sscn-plot").evaluate_all("plots => plots.map(plot => plot.layout.meta.total)")


def chart_lines(page, key):
    """How many points each named trace of a flat chart has."""
    chart = page.locator(f".st-key-{key}[data-stale=false] .js-plotly-plot")
    return chart.evaluate("plot => Object.fromEntries(plot._fullData.map(trace => [trace.name, trace.x.length]))")


def walk_through(page, url, dataset, epochs, widths, look=lambda step: None):
    page.goto(f"{url}/data")
    choose(page, "Data set", dataset.name)
    fill(page, re.compile("^Sample, of"), "1")
    is_frame = dataset.kind == "frames"
    split = dataset.split("val")
    sample = split[0 if is_frame else split.categories.index("chair")]
    expect(page.get_by_text(sample.name)).to_be_visible()
    assert set(drawn_panes(page, ["Colour", "Labels"] if is_frame else ["Labels"])) == {len(sample)}
    look("data")

    go_to(page, "Dilation")
    expect(page.get_by_text(sample.name)).to_be_visible()
    page.get_by_text("Cut open").click()
    slider, counts = page.get_by_role("slider").first, []
    for key, legend in (("Home", 2), ("ArrowRight", 3), ("ArrowRight", 4)):
        slider.press(key)
        expect(page.locator(".sscn-viewer[aria-busy=false] .sscn-legend button")).to_have_count(legend)
        titles = page.locator(".sscn-title").all_inner_texts()
        counts.append([int(re.sub(r"\D", "", title)) for title in titles])
        assert drawn_panes(page, titles) == counts[-1]
    sc, ssc = zip(*counts, strict=True)
    assert sc[0] < sc[1] < sc[2] and set(ssc) == {sc[0]}
    look("dilation")

    go_to(page, "Train")
    earlier = {entry.run.name for entry in list_runs()[0]}
    for family in ("ssc-fcn", "ssc-unet"):
        choose(page, "Family", family)
        fill(page, "Widths", widths)
        fill(page, "Epochs", epochs)
        expect(page.locator("code", has_text="sscn train")).to_contain_text(f"epochs={epochs}")
        page.get_by_role("button", name="Train", exact=True).click()
        expect(page.get_by_text(f"Queued {family}")).to_be_visible()
    names = [entry.run.name for entry in list_runs()[0] if entry.run.name not in earlier]
    for name in names:
        expect(page.locator(".st-key-loss[data-stale=false]")).to_contain_text(name)
        look("training")
        row = page.locator("tr", has_text=name)
        expect(row).to_contain_text("finished")
    assert all(chart_lines(page, key)[name] > 2 for key in ("loss", "score") for name in names)
    look("train")

    go_to(page, "Predict")
    choose(page, "Model", names[0])
    expect(page).to_have_url(re.compile(f"model={names[0]}"))
    assert drawn_panes(page, ["Truth", "Prediction", "Errors"]) == [len(sample)] * 3
    expect(page.get_by_test_id("stMetricValue").first).to_have_text(re.compile(r"\d+\.\d %"))
    look("predict")

    go_to(page, "Compare")
    expect(page.locator(".st-key-tradeoff[data-stale=false]")).to_contain_text("Pareto front")
    expect(page.get_by_text(f"validation split of {dataset.title}")).to_be_visible()
    look("compare")
    return chart_lines(page, "tradeoff")


@pytest.mark.parametrize(("name", "epochs"), [("shapenet", "0.5"), ("nyuv2", "0.75")])
def test_from_a_sample_to_the_trade_off(page, start_workbench, real_data, name, epochs):
    dataset = add_dataset(name, real_data)
    points = walk_through(page, start_workbench().url, dataset, epochs, "8, 16")
    assert points["ssc-fcn"] == points["ssc-unet"] == 1


def test_without_data_the_pages_open_on_generated_samples_and_a_run_obeys_its_buttons(page, start_workbench):
    page.goto(f"{start_workbench().url}/?sample=9999&category=none")
    drawn_panes(page, [re.compile("^SC: "), re.compile("^SSC: ")])
    expect(page.get_by_text("chair-", exact=False)).to_contain_text("(generated)")
    for name, text in (("Train", "no runs"), ("Predict", "no model"), ("Compare", "No run has finished")):
        go_to(page, name)
        expect(page.get_by_test_id("stAlert")).to_contain_text(text)

    go_to(page, "Train")
    fill(page, "Widths", "8, **wide**")
    expect(page.get_by_text("not '8, **wide**'")).to_be_visible()

    fill(page, "Widths", "8")
    fill(page, "Epochs", "5000")
    expect(page.locator("code", has_text="sscn train")).to_contain_text("epochs=5000")
    for button, status in (
        ("Train", "running"),
        ("Stop", "stopped"),
        ("Resume", "queued|running"),
        ("Stop", "stopped"),
    ):
        page.get_by_role("button", name=button, exact=True).click()
        expect(page.locator("tr", has_text="ssc-unet")).to_contain_text(re.compile(status))
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="and its weights").click()
    expect(page.get_by_text("no runs")).to_be_visible()
    assert list_runs() == ([], {})
