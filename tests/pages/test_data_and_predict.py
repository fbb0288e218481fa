import io
import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from streamlit.testing.v1 import AppTest

from sscn.data.catalog import open_dataset
from sscn.experiments.config_reader import make_config
from sscn.home import bundled
from sscn.inference.checkpoint import encode
from sscn.inference.networks import build_network
from sscn.ui import access
from sscn.ui.data import panels as data_panels
from sscn.ui.predict import inside
from sscn.ui.predict import panels as predict_panels
from tests.experiments.tiny import TINY, stopped_run

SHAPES = open_dataset("generated-shapes")


@pytest.fixture(autouse=True)
def panes(monkeypatch):
    """The figures last drawn, by their titles."""
    drawn = {}

    def show(figures, **_):
        drawn.clear()
        drawn.update(json.loads(json.dumps(figures)))

    monkeypatch.setattr(type(access.st.context), "ip_address", None)  # AppTest's mock would count as a guest
    for module in (data_panels, predict_panels, inside):
        monkeypatch.setattr(module, "show_scenes", show)
    return drawn


def opened(name, /, **query):
    page = AppTest.from_file(str(bundled("pages") / f"{name}.py"), default_timeout=300)
    page.query_params.update(query)
    return ran(page)


def ran(page):
    page = page.run()
    assert not page.exception
    return page


def text(page):
    return " ".join(item.value for item in [*page.markdown, *page.caption, *page.warning, *page.error]).replace(
        "\\", ""
    )


def upload(page, label, name, content):
    next(box for box in page.file_uploader if box.label.startswith(label)).upload(name, content)
    return page.run()


def png(pixels):
    Image.fromarray(pixels).save(file := io.BytesIO(), "png")
    return file.getvalue()


def test_data_browses_by_button_and_thumbnail_and_sweeps_only_when_asked(panes):
    names = [name for name in SHAPES.split("val").names if name.startswith("mug")]
    page = opened("data", category="mug", split="validation")
    assert names[0] in text(page) and list(panes) == ["Labels"] and not page.metric
    assert names[-1] in text(ran(page.button("Previous").click()))
    assert names[2] in text(ran(next(button for button in page.button if names[2][4:] in button.label[:20]).click()))

    coarse = [metric.value for metric in ran(page.segmented_control("show").set_value("Voxels")).metric]
    fine = [metric.value for metric in ran(page.select_slider("across").set_value(32)).metric]
    assert int(coarse[0].replace(",", "")) < int(fine[0].replace(",", "")) and len(page.get("plotly_chart")) == 3


def test_a_link_names_a_sample_and_two_models_and_a_training_sample_is_marked(panes):
    run = stopped_run(name="mine")
    page = opened("predict", data=SHAPES.name, model="shapenet-best", versus=run.name, split="train", name="lamp-010")
    assert (page.selectbox("category").value, page.number_input("sample").value) == ("lamp", 2)
    assert [title.split(":")[0] for title in panes] == ["Truth", "A", "B", "Which is right"]
    assert "[mine trained on this sample" in text(page) and "has not finished" in text(page)
    assert "lamp-017" in text(ran(page.button("Next").click())) and "name" not in page.query_params
    assert "trained on this sample" not in text(ran(page.selectbox("split").select("val")))


def test_predict_opens_on_the_best_model_whatever_is_wrong_in_the_address(panes):
    page = opened("predict", name="<b>", model="none", versus="/etc", views="0", tilt="x", sample="999", data="")
    assert page.selectbox("model").value == "shapenet-best" and "no sample named <b>" in text(page)
    assert [title.split(":")[0] for title in panes] == ["Truth", "Prediction", "Errors", "Confidence"]
    assert [metric.label for metric in page.metric] == ["mIoU", "FLOPs", "Latency"]

    opened("predict", look="Layers", layer="2", plane="9999")
    assert list(panes)[1].startswith("Layer 2, SSC")
    opened("predict", data="generated-rooms", views="1")
    assert panes["Errors"]["layout"]["meta"]["total"] > 100_000


def test_an_uploaded_cloud_is_labelled_in_its_own_session_and_downloads_in_its_own_order(panes, monkeypatch):
    downloads = {}
    monkeypatch.setattr(
        "streamlit.delta_generator.DeltaGenerator.download_button",
        lambda _, label, make, *a, **k: downloads.update({label: make}),
    )
    points = SHAPES.split("val")[0].points.astype(float) + 4e6
    table = "x;y;z\n" + "nan;nan;nan\n" + "\n".join(";".join(map(str, point)) for point in points)
    page = upload(opened("predict", views="1"), "A cloud", "*mine*.csv", table.encode())
    assert list(panes) == ["Input", "Prediction", "Confidence"]
    assert f"1 of {len(points) + 1:,} points are invalid" in text(page) and page.toggle[0].label == r"\*mine\*\.csv"
    rows = np.genfromtxt(io.BytesIO(downloads["CSV"]()), delimiter=",", skip_header=1)
    assert rows[0, 3] == -1 and (rows[1:, 3] >= 0).all()
    np.testing.assert_allclose(rows[1:, :3], points, rtol=0, atol=1e-6)

    assert not [toggle for toggle in opened("predict", views="1").toggle if "mine" in toggle.label]
    ran(page.sidebar.toggle[0].set_value(False))
    assert "Truth" in panes


def test_an_uploaded_image_asks_for_its_depth_and_a_bad_file_is_named_without_a_path(panes):
    page = upload(opened("data"), "A cloud", "broken.ply", b"ply\nformat")
    assert page.exception[0].message.startswith("broken.ply: ")

    depth = np.full((30, 40), 2000, np.uint16)
    depth[0] = 0
    page = upload(page, "A cloud", "0.png", png(np.zeros((30, 40, 3), np.uint8)))
    assert "needs its depth map" in page.exception[0].message
    page = upload(page, "16-bit", "0.png", png(depth))
    assert list(panes) == ["Colour", "Depth"] and "40 of 1,200 pixels have no depth" in text(page)
    ran(next(box for box in page.selectbox if box.label == "Depth units").select("cm"))
    assert panes["Depth"]["layout"]["meta"]["scale"]["high"] == "20"


def test_a_loaded_checkpoint_of_other_classes_labels_but_is_not_scored(panes):
    card = make_config(TINY).card(SHAPES)
    card = card.model_copy(update={"taxonomy": type(card.taxonomy)(classes=("this", "that"))})
    page = upload(opened("predict", views="1"), "A run's", "model.safetensors", b"not one")
    assert page.error[0].value.startswith(r"model\.safetensors is not a whole") and "Errors" in panes
    page = upload(page, "A run's", "model.safetensors", encode(card, build_network(card, seed=0)))
    assert list(panes) == ["Truth", "Prediction", "Confidence"] and "there is no score" in text(page)


def test_a_guest_gets_no_uploads_or_downloads_and_few_views(monkeypatch):
    monkeypatch.setattr(type(access.st.context), "ip_address", "192.0.2.7")
    page = opened("predict", views="50")
    assert not page.file_uploader and not page.get("download_button") and page.number_input("views").value is None
    assert not opened("data").expander


def test_the_data_page_needs_no_torch():
    code = "import sys, sscn.ui.data.panels, sscn.ui.gallery, sscn.ui.data.sources; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
