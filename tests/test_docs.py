import re
from pathlib import Path

import pytest

from sscn.experiments.config import Config, make_config, parse_settings, preset_names
from sscn.experiments.runs import list_runs
from sscn.home import shipped_folder

ROOT = Path(__file__).parents[1]


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page, language):
    found = re.findall(rf"^```{language}\n(.*?)^```", text_of(page), re.DOTALL | re.MULTILINE)
    assert found
    return found


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/data.md"])
def test_the_python_examples_run(page):
    exec("\n".join(blocks(page, "python")), {})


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
