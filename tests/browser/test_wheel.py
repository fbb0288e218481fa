"""The wheel, in a new environment outside the checkout. It borrows this one's libraries, which saves minutes."""

import ast
import json
import re
import subprocess
import sys
import sysconfig
import tomllib
import venv
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
import trimesh
from playwright.sync_api import expect

from sscn.home import shipped_folder
from tests.browser.actions import SETTLED, go_to
from tests.browser.conftest import running
from tests.docs.pages import ROOT, text_of

PARTS_OF_OTHERS = {"llvmlite", "pydantic-core", "lazrs", "spconv", "sscn"}  # or of an extra


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The `sscn` command."""
    folder = tmp_path_factory.mktemp("installed")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True)
    venv.create(folder / "env")
    paths = sysconfig.get_paths("venv", {"base": folder / "env", "platbase": folder / "env"})
    pip = [sys.executable, "-m", "pip", "--python", folder / "env"]
    subprocess.run([*pip, "install", "--no-index", "--no-deps", *folder.glob("*.whl")], check=True)
    # The .pth files in that folder are not read, so the checkout stays out of reach.
    Path(paths["purelib"], "libraries.pth").write_text(sysconfig.get_path("purelib"))
    return Path(paths["scripts"], "sscn")


def test_it_lists_every_model_and_labels_a_file(installed, tmp_path):
    def output(*words):
        return json.loads(subprocess.check_output([installed, *words, "--json"], cwd=tmp_path))

    models = output("models")
    assert {model["name"] for model in models} == {folder.name for folder in shipped_folder().iterdir()}
    assert all(Path(model["folder"]).is_relative_to(installed.parents[1]) for model in models)
    trimesh.creation.box().export(tmp_path / "box.stl")
    points = output("predict", "shapenet-best", "box.stl", "-o", "box.csv")["points"]
    assert len((tmp_path / "box.csv").read_text().splitlines()) == points + 1


def test_its_workbench_shows_every_slide_of_the_lecture_and_every_page(installed, page, tmp_path):
    slides = re.findall(r"\(http://127.0.0.1:8501(/[^)]*)\)", text_of("docs/workbench.md"))
    assert slides
    with running([installed, "--no-browser"], "--port", log=tmp_path / "log", cwd=tmp_path, env={}) as server:
        for slide in slides:
            page.goto(server.url + slide)
            page.locator("[aria-busy=false], .js-plotly-plot").first.wait_for()
            page.locator(SETTLED).wait_for()
            expect(page.locator("[data-testid=stAlert], [data-testid=stException]")).to_have_count(0)
        go_to(page, "Train")
        expect(page.locator("code", has_text="sscn train")).to_be_visible()
        page.close()


def test_it_asks_for_every_library_that_it_imports():
    imported = set()
    for source in (path for folder in ("sscn", "app", "pages") for path in (ROOT / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(source.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                imported.add(getattr(node, "module", node.names[0].name).partition(".")[0])
    owners = packages_distributions()
    needed = {owners.get(name, [name])[0].lower().replace("_", "-") for name in imported - sys.stdlib_module_names}
    asked = {
        re.match(r"[\w-]+", line)[0] for line in tomllib.loads(text_of("pyproject.toml"))["project"]["dependencies"]
    }
    assert needed - PARTS_OF_OTHERS == asked
