import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from sscn.figures.palette import label_image

MARKUP = "<b>bold</b> & <img src=x>"
# The camera that is drawn, not the one that was asked for.
EYES = """() => [...document.querySelectorAll('.sscn-plot')].map(plot => {
    const {x, y, z} = plot._fullLayout.scene._scene.getCamera().eye;
    return [x, y, z];
})"""


def wait_for_panes(page, count):
    expect(page.locator(".sscn-viewer[aria-busy=false] .sscn-plot")).to_have_count(count)


def eyes(page):
    return np.array(page.evaluate(EYES))


def settled_eyes(page):
    """A camera may coast for some frames."""
    page.evaluate("async () => { for (let frame = 0; frame < 10; frame++) await new Promise(requestAnimationFrame) }")
    return eyes(page)


def wait_for_eyes(page, eye):
    page.wait_for_function(
        f"eye => ({EYES})().every(drawn => drawn.every((value, i) => Math.abs(value - eye[i]) < 1e-4))", arg=list(eye)
    )


def point_at(page, pane):
    box = page.locator(".sscn-plot").nth(pane).bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    return x, y


def drag(page, pane):
    x, y = point_at(page, pane)
    page.mouse.down()
    page.mouse.move(x + 70, y + 20, steps=3)
    page.mouse.up()
    return settled_eyes(page)[pane]


@pytest.fixture
def linked(page, viewer_demo):
    page.goto(viewer_demo.url)
    wait_for_panes(page, 2)
    return page


def test_panes_share_a_camera(linked):
    before = eyes(linked)[0]
    for pane in (0, 1):
        moved = drag(linked, pane)
        assert np.linalg.norm(moved - before) > 0.1
        wait_for_eyes(linked, moved)
        before = moved

    linked.mouse.wheel(0, 200)
    linked.wait_for_function(f"before => Math.hypot(...({EYES})()[1]) > 1.05 * before", arg=np.linalg.norm(before))
    wait_for_eyes(linked, settled_eyes(linked)[1])


def test_the_camera_lasts_until_its_key_changes(linked):
    home = eyes(linked)[0]
    moved = drag(linked, 1)

    linked.get_by_text("Swap classes").click()
    expect(linked.locator(".sscn-legend button")).to_have_text(["south", "north", "down", "up"])
    wait_for_panes(linked, 2)
    wait_for_eyes(linked, moved)

    linked.get_by_text("Insert text").click()
    expect(linked.get_by_text("moves the viewer down")).to_be_visible()
    wait_for_panes(linked, 2)
    linked.set_viewport_size({"width": 1100, "height": 800})
    linked.wait_for_function("[...document.querySelectorAll('.sscn-plot')].every(p => p.layout.width == p.clientWidth)")
    linked.get_by_role("button", name="north").click()
    wait_for_eyes(linked, moved)

    linked.get_by_text("Other sample").click()
    wait_for_eyes(linked, home)

    drag(linked, 0)
    linked.locator(".sscn-plot").first.dblclick()
    wait_for_eyes(linked, home)


def test_y_is_up_on_the_screen_in_both_themes(page, viewer_demo):
    for theme in ("light", "dark"):
        page.emulate_media(color_scheme=theme)
        page.goto(viewer_demo.url)
        wait_for_panes(page, 2)
        picture = np.array(Image.open(io.BytesIO(page.locator(".sscn-plot").first.screenshot())).convert("RGB"))
        south, north = (np.nonzero((picture == color).all(axis=2))[0] for color in label_image(np.arange(2)))
        assert north.mean() < south.mean() - 30
        assert (np.median(picture) < 128) == (theme == "dark")


def test_another_page_frees_webgl_and_reuses_plotly(linked):
    requests = []
    linked.on("request", lambda request: requests.append(request.url))
    moved = drag(linked, 0)
    linked.evaluate("window.contexts = [...document.querySelectorAll('canvas')].map(c => c.getContext('webgl'))")

    linked.get_by_role("link", name="Twice").click()
    wait_for_panes(linked, 3)
    assert linked.evaluate("contexts.map(context => context.isContextLost())") == [True, True]

    linked.get_by_role("link", name="Linked").click()
    wait_for_panes(linked, 2)
    wait_for_eyes(linked, moved)
    assert not [url for url in requests if "plotly" in url]


def test_names_stay_text_and_viewers_have_cameras_of_their_own(page, viewer_demo):
    page.goto(f"{viewer_demo.url}/twice")
    wait_for_panes(page, 3)
    expect(page.locator(".sscn-title")).to_have_text([MARKUP, "Thinned", "Empty"])
    expect(page.locator(".sscn-legend button")).to_have_text(["corners", MARKUP])
    expect(page.locator(".sscn-note")).to_have_text(["", "100 of 2,000 points shown", ""])
    expect(page.locator(".sscn-scale span")).to_have_text([f"{MARKUP}: 0", "2"])

    point_at(page, 0)
    expect(page.locator(".hovertext")).to_contain_text(MARKUP)

    other_viewer = eyes(page)[1]
    drag(page, 0)
    assert eyes(page)[1] == pytest.approx(other_viewer)
