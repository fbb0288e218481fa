"""What a user does in the workbench, and what they then see."""

import re

from playwright.sync_api import expect

SETTLED = "[data-testid=stApp][data-test-script-state=notRunning]"


def choose(page, label, option):
    box = page.get_by_role("combobox", name=re.compile(rf"\b{label}$"))
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option, exact=True).click()


def fill(page, label, text):
    field = page.get_by_label(label, exact=True)
    field.fill(text)
    field.press("Enter")


def buttons(page, name=None, exact=False):
    """Not those of Streamlit's header, which has a Stop of its own whenever a page runs for long."""
    return page.get_by_role("button", name=name, exact=exact).and_(page.locator(":not([data-testid=stHeader] *)"))


def press(page, name, exact=False):
    buttons(page, name, exact).click()


def go_to(page, name):
    page.get_by_test_id("stTopNavLink").filter(has_text=name).click()
    expect(page.get_by_role("heading", name=name)).to_be_visible()
    page.locator(SETTLED).wait_for()


def drawn_panes(page, *titles):
    """The number of points in each pane, once all are drawn. A title is given by its start."""
    expect(page.locator(".sscn-viewer[aria-busy=false] .sscn-title")).to_have_text(
        [re.compile(f"^{title}") for title in titles]
    )
    return page.locator(".sscn-plot").evaluate_all("plots => plots.map(plot => plot.layout.meta.total)")
