import pytest

from sscn.experiments import library
from sscn.home import runs_folder
from tests.compare.made_up import finished_run


@pytest.fixture
def add_run(tmp_path, monkeypatch):
    """`finished_run`, by name. No model ships but those made with `shipped=True`."""
    monkeypatch.setattr(library, "shipped_folder", lambda: tmp_path / "shipped")

    def add(name, *arguments, shipped=False, **more):
        return finished_run((tmp_path / "shipped" if shipped else runs_folder()) / name, *arguments, **more)

    return add
