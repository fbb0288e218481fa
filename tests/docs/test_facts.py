import re

import pytest

from sscn.experiments.config import Config
from sscn.experiments.config_reader import make_config, parse_settings, preset_names
from sscn.experiments.runs import list_runs
from sscn.home import shipped_folder
from tests.docs.pages import PAGES, ROOT, blocks, text_of


def test_the_manual_has_a_valid_config_and_names_every_setting_and_preset():
    page = "docs/experiments.md"
    assert make_config(parse_settings(blocks(page, "toml")[0], page)).model.residual
    for name in [*Config(dataset="", protocol="aligned").settings(), *preset_names()]:
        assert f"`{name}`" in text_of(page)


def test_the_results_are_the_shipped_models_own():
    rows = re.findall(r"^\| `([\w-]+)` \|.* (\d+\.\d\d) \|.* (\d+\.\d\d) \|", text_of("docs/results.md"), re.MULTILINE)
    shipped = list_runs(shipped_folder())[0]
    stored = [(one.run.name, f"{one.summary.headline:.2f}", f"{one.test_summary.headline:.2f}") for one in shipped]
    assert sorted(rows) == sorted(stored)


@pytest.mark.parametrize("page", PAGES)
def test_its_links_lead_to_files_and_headings(page):
    for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = (ROOT / page).parent / file if file else ROOT / page
        assert target.exists()
        if heading:
            titles = re.findall(r"^#+ (.*)", text_of(target), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]


def test_the_source_files_that_it_names_exist_and_the_readme_lists_every_page():
    for page in PAGES:
        assert page == "README.md" or f"]({page})" in text_of("README.md")
        for name in re.findall(r"`([\w/]+/\w+\.py)`", text_of(page)):
            assert (ROOT / name).exists() or (ROOT / "sscn" / name).exists()
