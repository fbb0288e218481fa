"""Seeded clicks in one tab, while others come and go. No page may fail, and memory must level off."""

import os
import random
import re
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import psutil
from playwright.sync_api import Error, sync_playwright

from sscn.data.catalog import add_dataset
from tests.browser.actions import SETTLED
from tests.browser.conftest import launch_chromium, running
from tests.experiments.tiny import stopped_run

MINUTES, SEED = float(os.environ.get("MINUTES", "30")), int(os.environ.get("SEED", "0"))
PAUSE_SECONDS, GROWTH = 2, 1.1
WIDGETS = "button:enabled, [role=combobox], [role=slider], input[type=range], label:has([type=checkbox], [type=radio])"
AREAS = ":is([data-testid=stMain], [data-testid=stSidebarUserContent])"
# They start work of minutes, or need a file or the network.
LEFT_ALONE = re.compile(r"(Train|Resume|Time the|Download$|Add$|Upload|Browse|.*and its weights)")


def click(page, draw):
    """Returns what was clicked."""
    if draw.random() < 0.12:
        (link := draw.choice(page.get_by_test_id("stTopNavLink").all())).click()
        return link.inner_text()
    widgets = page.locator(f"{AREAS} :is({WIDGETS}):not([data-testid=stElementToolbar] *, .modebar *):visible")
    widget = widgets.nth(draw.randrange(max(widgets.count(), 1)))
    kind, name = widget.evaluate(
        "w => [w.type === 'range' ? 'slider' : w.role, (w.innerText || w.ariaLabel || '').trim()]"
    )
    if LEFT_ALONE.match(name):
        return "nothing"
    if kind == "slider":
        widget.press(draw.choice(["ArrowLeft", "ArrowRight"]))
    else:
        widget.click()
    if kind == "combobox":
        (options := page.get_by_role("option")).first.wait_for()
        options.nth(draw.randrange(max(options.count(), 1))).click()
    return name


def session(browser, server, faults):
    """Yields the bytes of the server and of the tab's scripts, after every twentieth click."""
    draw, page, process = random.Random(SEED), browser.new_page(), psutil.Process(server.process.pid)
    page.on("pageerror", lambda error: faults.append(f"{page.url}: {error}"))
    page.goto(server.url)
    page.set_default_timeout(3000)
    tools, end, clicks = page.context.new_cdp_session(page), time.monotonic() + 60 * MINUTES, 0
    while time.monotonic() < end:
        page.wait_for_timeout(1000 * PAUSE_SECONDS)
        page.locator(SETTLED).wait_for(timeout=120_000)
        if page.get_by_test_id("stException").count():
            faults.append(f"{page.url}: the page failed")
        try:
            page.keyboard.press("Escape")
            clicks += click(page, draw) != "nothing"
        except Error:  # it was covered, or has gone
            continue
        if clicks % 20 == 0:
            with browser.new_page() as visitor:
                visitor.goto(page.url)
                visitor.locator(SETTLED).wait_for(timeout=120_000)
            tools.send("HeapProfiler.collectGarbage")
            memory = process.memory_info()  # without mapped files, whose pages the system takes back as it likes
            yield clicks, memory.rss - memory.shared, tools.send("Runtime.getHeapUsage")["usedSize"]


def main():
    faults, sizes = [], []
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        os.environ |= {"SSCN_HOME": folder, "SSCN_MIRRORS": "nowhere"}  # a stray click downloads nothing
        for name in ("shapenet", "nyuv2") if os.environ.get("SSCN_TEST_DATA") else ():
            add_dataset(name, os.environ["SSCN_TEST_DATA"])
        stopped_run(name="mine")
        command = [Path(sys.executable).with_name("sscn"), "--no-browser"]
        with running(command, "--port", log=Path(folder, "log"), cwd=folder, env={}) as server:
            for clicks, *size in session(launch_chromium(playwright), server, faults):
                sizes.append(size)
                print(
                    f"{clicks} clicks: the server has {size[0] / 1e6:,.0f} MB, the tab {size[1] / 1e6:,.0f}", flush=True
                )
        faults += re.findall(r"^\w[\w.]*(?:Error|Exception)\b.*", server.log.read_text(), re.MULTILINE)
    third = len(sizes) // 3  # the caches fill in the first
    for who, series in zip(("server", "tab"), zip(*sizes, strict=True), strict=True):
        middle, last = median(series[third : 2 * third]), median(series[2 * third :])
        print(f"The {who}: {middle / 1e6:,.0f} MB in the second third, and {last / 1e6:,.0f} MB in the last")
        faults += [f"the {who}'s memory grows"] * (last > GROWTH * middle)
    print(*faults, f"{len(faults)} faults", sep="\n")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
