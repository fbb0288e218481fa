"""Every example runs, a page at a time and in order, beside the files that it speaks of."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image
from typer.main import get_command
from typer.testing import CliRunner

from sscn.cli.main import app
from sscn.data.catalog import add_dataset, open_dataset
from sscn.experiments import jobs, sweep
from sscn.experiments.config import Training
from sscn.experiments.training import loop
from sscn.home import runs_folder
from tests.data.town import town, write_las
from tests.docs.pages import PAGES, blocks
from tests.experiments.tiny import STORED

# These need the network, minutes or a person, so only their options are checked. Other tests run them.
ONLY_PARSED = re.compile(r"data download|bench|--|$")


def commands(page):
    lines = "".join(blocks(page, "sh")).splitlines()
    found = [re.search(r"(?:^|bin/|-m )sscn\b(.*)", line) for line in lines]
    return [shlex.split(command[1], comments=True) for command in found if command]


@pytest.fixture
def users_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    trimesh.creation.box().export("chair.obj")
    frame = open_dataset("generated-rooms").split("val")[0].window(*[slice(None, None, 4)] * 2)
    trimesh.PointCloud(frame.points * 1000, frame.colors).export("room.ply")
    Image.fromarray(frame.colors.reshape(*frame.depth.shape, 3)).save("rgb.jpg")
    Image.fromarray((frame.depth * 1000).astype(np.uint16)).save("depth.png")
    for seed, name in enumerate(["scan.laz", "new-scans/a.las", *(f"scans/{letter}.las" for letter in "abc")]):
        write_las(Path(name), *town(seed, side=20))
    shutil.copytree(STORED / "format-1-finished", runs_folder() / "my-run")


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")])
def test_the_python_examples_run(page, users_files):
    exec("\n".join(blocks(page, "python")), {})


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)])
def test_the_commands_run(page, users_files, real_data, monkeypatch):
    monkeypatch.setattr(Training, "steps", lambda *_: 2)
    monkeypatch.setattr(loop, "_SCORE_POINTS", 1)
    for module in (jobs, sweep):
        monkeypatch.setattr(module, "start_worker", lambda: None)
    add_dataset("shapenet", real_data)
    for words in commands(page):
        if ONLY_PARSED.match(" ".join(words)):
            command = get_command(app)
            while words and words[0] in getattr(command, "commands", ()):
                command = command.commands[words.pop(0)]
            command.make_context("sscn", words)
        else:
            words = [str(real_data) if word == "PATH" else word for word in words]
            result = CliRunner().invoke(app, words, catch_exceptions=False)
            assert result.exit_code == 0, result.output
