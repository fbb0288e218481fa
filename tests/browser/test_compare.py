import re
from pathlib import Path

from playwright.sync_api import expect

from sscn.data.catalog import open_dataset
from sscn.home import runs_folder
from tests.compare.made_up import finished_run


def test_points_and_samples_open_in_predict(page, start_workbench):
    sample = open_dataset("generated-shapes").split("val").names[5]
    settings = {"dataset": "generated-shapes", "protocol": "aligned"}
    finished_run(runs_folder() / "small", 60, 1e6, settings | {"model.family": "ssc-fcn"}, per_sample={sample: 20})
    finished_run(runs_folder() / "large", 70, 1e7, settings, per_sample={sample: 90})
    url = start_workbench().url

    page.goto(f"{url}/compare?benchmark=generated-shapes, aligned protocol, data aaaaaa&by=architecture&mark=large")
    chart = page.locator(".st-key-tradeoff")
    expect(chart.locator(".legend")).to_contain_text("U-Net")
    expect(chart.locator(".annotation")).to_have_text("large")
    with page.expect_download() as download:
        page.get_by_role("button", name="Export CSV").click()
    lines = Path(download.value.path()).read_text(encoding="utf-8-sig").splitlines()
    assert [line.partition(",")[0] for line in lines] == ["name", "large", "small"]

    chart.locator(".scatterlayer .point").first.click(force=True)
    expect(page).to_have_url(re.compile(r"/predict\?.*model=small"))
    expect(page.get_by_role("heading", name="Predict")).to_be_visible()

    page.get_by_role("link", name="Compare").click()
    expect(chart.locator(".annotation")).to_have_text("large")
    page.get_by_text("Two runs").click()
    page.get_by_text("samples", exact=True).click()
    page.get_by_role("link", name=sample).click()
    expect(page).to_have_url(re.compile(r"/predict\?.*versus=small"))
    expect(page.get_by_test_id("stSidebar")).to_contain_text(sample)

    page.get_by_role("link", name="Compare").click()
    page.get_by_text("Trade-off").click()
    expect(chart.locator(".legend")).to_contain_text("U-Net")
    chart.locator(".scatterlayer .point").first.click(force=True)
    expect(page).to_have_url(re.compile(r"/predict\?.*model=small"))
    expect(page.locator(".st-key-versus input")).to_have_value("")
    expect(page).not_to_have_url(re.compile("versus=."))
