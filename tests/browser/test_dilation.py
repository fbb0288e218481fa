"""A lecture on the Dilation page, with no data installed."""

import re

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from sscn.analysis.grids import PATTERNS
from tests.browser.actions import press

DRAWN = ".sscn-player[aria-busy=false]"
OPERATORS = ("Dense", "SC", "SSC")


def part(page, operator, selector):
    return page.locator(f'{DRAWN} section[aria-label="{operator}"] {selector}')


def expect_sites(page, *counts):
    expect(page.locator(f"{DRAWN} .sscn-sites b")).to_have_text([f"{count:,}" for count in counts])


def point_at(page, operator, down, across):
    """At these fractions of a picture."""
    box = part(page, operator, ".sscn-picture").bounding_box()
    page.mouse.move(box["x"] + box["width"] * across, box["y"] + box["height"] * down)


def click(page):
    page.mouse.down()
    page.mouse.up()


def painted_share(page, operator):
    """Of the sites, by the pixels at their centres."""
    return part(page, operator, "canvas").evaluate("""canvas => {
        const at = (position) => Math.floor((position + 0.5) * canvas.width / 32);
        const opacity = (cell) => canvas.getContext("2d").getImageData(at(cell % 32), at(cell >> 5), 1, 1).data[3];
        return [...Array(1024).keys()].filter(opacity).length / 1024;
    }""")


def download(page, name, folder):
    with page.expect_download() as started:
        press(page, name)
    path = folder / started.value.suggested_filename
    started.value.save_as(path)
    return path


def play_without_the_server(page, url):
    sent = []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    page.goto(f"{url}/?pattern=one+site&depth=3&layers=1&kernel=4")
    expect_sites(page, 1024, 9, 1)
    sent.clear()
    page.keyboard.press("ArrowLeft")
    expect_sites(page, 1, 1, 1)
    page.get_by_role("slider", name="Layer", exact=True).fill("2")
    expect_sites(page, 1024, 25, 1)
    press(page, "Play")
    expect_sites(page, 1024, 49, 1)
    assert [1024 * painted_share(page, operator) for operator in OPERATORS] == [1024, 49, 1]
    assert "layers=3" in page.url and not sent

    page.get_by_role("radio", name="5", exact=True).click()  # the layer outlasts a change of widget
    expect_sites(page, 1024, 169, 1)


def look_into_a_site(page):
    point_at(page, "SSC", 16.5 / 32, 17.5 / 32)
    click(page)
    expect(part(page, "SSC", ".sscn-facts")).to_contain_text("Stays inactive, a = 1FLOPs: 0")
    expect(part(page, "SC", ".sscn-cost")).to_have_text("FLOPs: a·m·n = 25·16·16 = 6,400")
    expect(part(page, "SC", ".sscn-rules span")).to_have_count(25)
    expect(page).to_have_url(re.compile("site=16%2C17"))
    page.go_back()
    expect(page.locator(".sscn-facts")).to_have_count(0)


def draw_and_follow_the_link(page):
    press(page, "Draw on the grid")
    point_at(page, "SC", 2.5 / 32, 2.5 / 32)
    page.mouse.down()
    point_at(page, "SC", 2.5 / 32, 11.5 / 32)
    page.mouse.up()
    point_at(page, "SSC", 16.5 / 32, 16.5 / 32)
    click(page)  # rubs the pattern's site out
    expect_sites(page, 1024, 9 * 18, 10)
    expect(page).to_have_url(re.compile("drawing="))
    page.reload()
    expect_sites(page, 1024, 9 * 18, 10)


def cross_the_gap_and_export(page, folder):
    inputs = PATTERNS["two pieces"]().sum()
    press(page, "A gap stops SSC")
    expect(part(page, "SSC", ".sscn-reach")).to_have_text(f"Receptive field: 19 of {inputs} inputs")
    press(page, "A stride crosses it")
    expect(page.locator(f"{DRAWN} .sscn-caption")).to_have_text("Layer 6: 2 × 2, stride 2, to 8 × 8")
    assert Image.open(download(page, "Export as GIF", folder)).n_frames == 7


def turn_and_click_in_3d(page, url):
    page.goto(f"{url}/?layers=0&voxels=16&cut=false&site=nowhere")  # settings of a sample imply 3D
    expect(page.get_by_test_id("stAlert")).to_contain_text("3 whole numbers from 0 to 15")
    expect(page).to_have_url(re.compile("grid=3D"))
    press(page, "Next layer")
    expect(part(page, "Dense", ".sscn-sites b")).to_have_text("4,096")

    point_at(page, "Dense", 0.5, 0.5)
    expect(page.locator(".hovertext")).to_have_text("woken by layer 1")
    click(page)
    expect(part(page, "Dense", ".sscn-cost")).to_contain_text("27·16·16")
    x, y, z = page.evaluate("Object.values(document.querySelector('.sscn-voxels').layout.scene.camera.eye)")
    towards_the_eye = 8 + 8 * np.array([x, z, -y]) / -y  # where the line of sight enters the cube
    site = [int(position) for position in page.get_by_label("Site", exact=True).input_value().split(",")]
    assert np.abs(site - towards_the_eye).max() <= 1

    page.wait_for_timeout(600)  # plotly ignores a drag for half a second after it draws
    page.mouse.down()
    for across in (0.6, 0.7, 0.8):
        point_at(page, "Dense", 0.5, across)
    page.mouse.up()
    page.wait_for_function(
        """home => [...document.querySelectorAll('.sscn-voxels')].every(
            plot => Math.abs(plot._fullLayout.scene._scene.getCamera().eye.x - home) > 0.1)""",
        arg=x,
    )


def open_the_export(page, folder):
    path = download(page, "Export as HTML", folder)
    counts = page.locator(".sscn-sites b").all_inner_texts()
    page.goto("about:blank")
    page.context.set_offline(True)
    page.set_content(path.read_text(encoding="utf-8"))
    expect(page.get_by_role("heading")).to_contain_text("(generated)")
    expect(page.locator(f"{DRAWN} .sscn-voxels canvas")).to_have_count(3)
    press(page, "Previous layer")
    expect(page.locator(f"{DRAWN} .sscn-sites b")).to_have_text(counts)


def test_a_lecture(page, start_workbench, tmp_path):
    url = start_workbench().url
    play_without_the_server(page, url)
    look_into_a_site(page)
    draw_and_follow_the_link(page)
    cross_the_gap_and_export(page, tmp_path)
    turn_and_click_in_3d(page, url)
    open_the_export(page, tmp_path)
