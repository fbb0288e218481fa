import threading

import pytest
from streamlit.testing.v1 import AppTest

from sscn.data.catalog import own_names
from sscn.ui.data import jobs
from sscn.ui.data import sources as data_sources
from tests.data.town import town, write_las


@pytest.fixture
def panel(monkeypatch):
    monkeypatch.setattr(data_sources, "is_guest", lambda: False)
    return AppTest.from_string("from sscn.ui.data.sources import add_data_panel; add_data_panel()", default_timeout=60)


def press(panel, key):
    """And waits for the work that it starts."""
    before = set(threading.enumerate())
    panel.button(key=key).click().run()
    for thread in set(threading.enumerate()) - before:
        if thread.name == jobs.THREAD:
            thread.join()
    assert not panel.run().exception


def test_a_guest_sees_nothing(panel, monkeypatch):
    monkeypatch.setattr(data_sources, "is_guest", lambda: True)
    assert not panel.run().main.children


def test_a_failed_download_says_how_to_add_a_copy_and_that_works(panel, shapenet, monkeypatch):
    monkeypatch.setattr("sscn.data.official._check_room", lambda _: None)
    assert "707 MB to download" in panel.run().caption[0].value
    press(panel, "download shapenet")
    assert "nowhere" in panel.error[0].value and "sscn data add shapenet PATH" in panel.error[0].value
    panel.text_input(key="path of shapenet").set_value(f'"{shapenet}" ')
    press(panel, "add shapenet")
    assert "shapenet is ready" in panel.success[0].value and not panel.error


def test_own_scans_are_added_reported_and_removed_but_not_replaced_unasked(panel, tmp_path):
    for seed in range(3):
        write_las(tmp_path / "scans" / f"{seed}.las", *town(seed, side=10))
    panel.run()
    for key, text in {"name": "Town", "folder": str(tmp_path / "scans"), "ignored": "7"}.items():
        panel.text_input(key=f"own {key}").set_value(text)
    press(panel, "add own")
    assert panel.dataframe[0].value["code"].tolist() == ["2", "5", "6"]
    press_again = panel.button(key="add own").click().run()
    assert "tick Replace" in press_again.error[0].value
    press(panel, "remove town")
    assert not own_names() and not panel.success
