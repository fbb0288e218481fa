"""`make bench-pages [ONLY=text]`: how long the workbench takes to answer, in Chromium, on the data in SSCN_HOME."""

import os
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from sscn.experiments.bench.cases import best_dataset
from tests.browser.conftest import launch_chromium, running

REPEATS = 7
# From the click to the frame after the last change of a picture, and to the end of the page's run.
TIMED_CLICK = """async (element) => {
    const app = document.querySelector("[data-testid=stApp]");
    const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    const start = performance.now();
    let drawn, changed = start, unpainted = 0;
    const observer = new MutationObserver(async (changes) => {
        const isPicture = changes.some(({ attributeName }) => attributeName === "aria-busy");
        unpainted++;
        await frame();
        unpainted--;
        changed = performance.now();
        if (isPicture) drawn = changed;
    });
    observer.observe(app, { subtree: true, attributeFilter: ["aria-busy", "data-test-script-state", "clip-path"] });
    element.click();
    const isBusy = () => app.dataset.testScriptState !== "notRunning" || app.querySelector("[aria-busy=true]");
    while (changed === start || unpainted || isBusy() || performance.now() - changed < 300) {
        await new Promise((done) => setTimeout(done, 100));
    }
    observer.disconnect();
    return [(drawn ?? changed) - start, changed - start];
}"""


def next_sample(page, _):
    return page.locator(".st-key-Next button:visible")


def in_turn(*names):
    return lambda page, turn: page.get_by_role("radio", name=names[turn % len(names)], exact=True).first


def cases():
    """Every sample is new to the server, so that no cache answers for it."""
    yield "Dilation, 2D: kernel size", "?depth=6", in_turn("5", "7", "3")
    for kind in ("shapes", "frames"):
        data = f"data={best_dataset(kind).name}"
        for title, address in {
            "Dilation, 3D": "?grid=3D&",
            "Data": "data?",
            "Data, voxels": "data?show=Voxels&",
            "Network": "network?",
            "Predict": "predict?",
            "Predict, layers": "predict?look=Layers&sample=20&",
        }.items():
            yield f"{title}: next sample of {data[5:]}", address + data, next_sample
    yield "Compare: split", "compare", in_turn("test", "validation")


def main():
    command = [Path(sys.executable).with_name("sscn"), "--no-browser"]
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        page = launch_chromium(playwright).new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(40_000)
        start = time.monotonic()
        with running(command, "--port", log=Path(folder, "log"), cwd=folder, env={}) as server:
            page.goto(server.url)
            page.locator(".sscn-player[aria-busy=false]").wait_for()
            print(f"From the command to the first picture: {time.monotonic() - start:.1f} s\n")
            print("| Change | Picture, ms | Whole page, ms |\n| --- | ---: | ---: |")
            for title, address, target in cases():
                if os.environ.get("ONLY", "") in title:
                    page.goto(f"{server.url}/{address}")
                    page.locator("[aria-busy=false], .js-plotly-plot").first.wait_for()
                    times = [target(page, turn).evaluate(TIMED_CLICK) for turn in range(1 + REPEATS)][1:]
                    print(f"| {title} |", *(f"{median(column):,.0f} |" for column in zip(*times, strict=True)))


if __name__ == "__main__":
    main()
