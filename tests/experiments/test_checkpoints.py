"""Finding and reading checkpoints, and what users stored with earlier releases."""

import json
import pickle
import shutil
import tomllib
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import torch
from torch.nn.utils import parameters_to_vector

import sscn
from sscn.data.catalog import open_dataset
from sscn.errors import InputError
from sscn.experiments.run import Run
from sscn.experiments.runs import list_runs, open_run
from sscn.experiments.training.loop import train
from sscn.inference import locate
from sscn.inference.locate import CHECKPOINT, find_checkpoint, is_shipped
from tests.experiments.tiny import STORED

FINISHED, STOPPED = Run(STORED / "format-1-finished"), Run(STORED / "format-1-stopped")


def altered(header=None, card=None, tensors=None):
    with safetensors.safe_open(FINISHED.checkpoint, "pt") as file:
        metadata = file.metadata()
    metadata["card"] = json.dumps(json.loads(metadata["card"]) | (card or {}))
    stored = safetensors.torch.load_file(FINISHED.checkpoint)
    return safetensors.torch.save(stored | (tensors or {}), metadata | (header or {}))


HUGE = {"widths": [1024] * 16, "blocks": 32}
BAD = {
    "empty": (lambda: b"", "not a whole safetensors file"),
    "cut in the header": (lambda: altered()[:200], "not a whole safetensors file"),
    "cut in the weights": (lambda: altered()[:-4], "not a whole safetensors file"),
    "foreign": (lambda: safetensors.torch.save({"weight": torch.ones(2)}), "not an sscn checkpoint"),
    "newer": (lambda: altered({"sscn_format": "2"}), "Upgrade sscn"),
    "no card": (lambda: altered({"card": "{"}), "Invalid JSON"),
    "unknown family": (lambda: altered(card={"model": {"family": "x"}}), "model.family"),
    "other widths": (lambda: altered(card={"model": {"widths": [2, 2]}}), "do not fit"),
    "huge sparse": (lambda: altered(card={"model": HUGE}), "do not fit"),
    "huge dense": (lambda: altered(card={"model": HUGE | {"family": "dense-3d"}}), "do not fit"),
    "huge input": (
        lambda: altered(card={"model": {"family": "shape-context"}, "input": {"features": ["normals"] * 9999}}),
        "do not fit|input.features",
    ),
    "not finite": (lambda: altered(tensors={"activation.bias": torch.full((4,), torch.nan)}), "not finite"),
}


@pytest.mark.parametrize("case", BAD)
def test_a_bad_checkpoint_gets_one_clear_line(case, tmp_path):
    content, message = BAD[case]
    (tmp_path / "bad").write_bytes(content())
    with pytest.raises(InputError, match=message) as caught:
        sscn.load(tmp_path / "bad")
    assert str(tmp_path / "bad") in str(caught.value) and "\n" not in str(caught.value)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize("dump", [pickle.dump, torch.save])
def test_a_pickle_is_never_opened(dump, tmp_path):
    with (tmp_path / "model.pt").open("wb") as file:
        dump(Trap(tmp_path / "sprung"), file)
    with pytest.raises(InputError, match="opens no other kind"):
        sscn.load(tmp_path / "model.pt")
    assert not (tmp_path / "sprung").exists()


def test_no_source_file_unpickles():
    calls = ("import pickle", "from pickle", "torch.load(", "allow_pickle=True", "read_pickle", "_object_list(")
    sources = Path(sscn.__file__).parent.rglob("*.py")
    assert [path.name for path in sources if any(call in path.read_text("utf-8") for call in calls)] == []


def test_a_name_is_a_run_then_a_shipped_model_then_a_path(sscn_home, tmp_path, monkeypatch):
    monkeypatch.setattr(locate, "shipped_folder", lambda: tmp_path / "shipped")
    monkeypatch.chdir(tmp_path)
    for root in (Path(), tmp_path / "shipped", sscn_home / "runs"):
        folder = shutil.copytree(FINISHED.folder, root / "m")
        assert find_checkpoint("m") == folder / CHECKPOINT
        assert is_shipped("m") == (root.name == "shipped")
    assert find_checkpoint(Path("m")) == find_checkpoint("./m") == Path("m", CHECKPOINT)


@pytest.mark.parametrize("name", ["", "..", "nothing", "x" * 5000, "a\0b", "~no-such-user/m"], ids=range(6))
def test_what_is_no_model_says_so(name):
    with pytest.raises(InputError, match="is not a shipped model"):
        sscn.load(name)


# The folders in stored/ are a promise to users. Never write them again: add new ones for a new format.


def test_stored_runs_list_with_the_settings_that_they_state():
    listed, damaged = list_runs(STORED)
    assert not damaged
    assert [(entry.state.status, entry.curves.step) for entry in listed] == [("finished", 120), ("stopped", 117)]
    assert len(FINISHED.evaluation().per_sample) == listed[0].summary.samples == 64
    for key, stated in tomllib.loads((STOPPED.folder / "config.toml").read_text()).items():
        found = STOPPED.config.model_dump(mode="json")[key]
        assert stated.items() <= found.items() if isinstance(stated, dict) else stated == found


@pytest.mark.parametrize("run", [FINISHED, STOPPED], ids=["finished", "stopped"])
def test_stored_runs_predict_as_they_did(run):
    with np.load(STORED / "format-1-chair.npz") as chair:
        labels = sscn.load(run.folder).predict(chair["points"], "chair")
        assert len(set(labels)) > 1 and (labels == chair[run.name]).mean() > 0.98


def test_the_stored_stopped_run_resumes_to_the_stored_finished_one(sscn_home):
    folder = shutil.copytree(STOPPED.folder, sscn_home / "runs" / "old")
    # The promise is about the files. It holds even if the generated shapes get a new fingerprint.
    origin = STOPPED.origin.model_copy(update={"data_fingerprint": open_dataset("generated-shapes").fingerprint})
    Run(folder).save("run.json", origin)
    train(run := open_run("old"))
    assert run.state().status == "finished" and run.curves().loss[:117] == STOPPED.curves().loss
    networks = (sscn.load(one.folder).network for one in (STOPPED, FINISHED, run))
    start, end, reached = (parameters_to_vector(network.parameters()) for network in networks)
    # Another processor's rounding gives about 0.06 here, and losing the optimizer's state about 4.
    assert (reached - end).norm() / (start - end).norm() < 0.25
