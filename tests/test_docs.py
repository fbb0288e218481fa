import re
from pathlib import Path

import pytest

from sscn.experiments.config import Config, make_config, parse_settings, preset_names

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
