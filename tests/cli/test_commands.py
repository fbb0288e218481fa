"""The commands of the experiment layer, through the real entry point."""

import io
import json
import shutil
import signal
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import pytest

from sscn import home
from sscn.cli.main import main
from sscn.cli.settings import parse_overrides
from sscn.experiments import jobs, sweep
from sscn.experiments.records import State
from sscn.experiments.runs import create_run, list_runs, open_run
from sscn.experiments.training import loop
from sscn.experiments.training.trainer import Trainer
from tests.experiments.tiny import STORED, tiny, unbroken_weights, weights


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def sscn(capsys, monkeypatch, tmp_path, sscn_home):
    """Runs a command line, beside `tiny.toml` and with a finished run named `done`. No worker starts."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tiny.toml").write_text(tiny().to_toml())
    shutil.copytree(STORED / "format-1-finished", sscn_home / "runs" / "done")
    monkeypatch.setattr(loop, "_SCORE_POINTS", 2)
    for module in (jobs, sweep):
        monkeypatch.setattr(module, "start_worker", lambda: None)

    def run(line):
        monkeypatch.setattr(sys, "argv", ["sscn", *line.split()])
        with pytest.raises(SystemExit) as ended:
            main()
        code, (out, err) = ended.value.code, capsys.readouterr()
        return Result(1, out, err + code) if isinstance(code, str) else Result(code, out, err)

    return run


def test_help_and_listing_import_nothing_heavy():
    script = """
import sys
from sscn.cli.main import app
for command in ([], ["train"], ["sweep"], ["eval"], ["cost"], ["models"], ["runs"], ["runs", "resume"]):
    app([*command, "--help"], standalone_mode=False)
assert not {"torch", "numba", "numpy", "streamlit"} & set(sys.modules)
for command in ("runs", "models", "presets"):
    app([command], standalone_mode=False)
assert not {"torch", "numba", "streamlit"} & set(sys.modules)
"""
    assert (
        "Usage" in subprocess.run([sys.executable, "-c", script], check=True, stdout=subprocess.PIPE, text=True).stdout
    )


def test_train_eval_and_cost_agree(sscn):
    trained = sscn("train tiny.toml --name 007 -s model.widths=4,6 --json").json
    assert (trained["name"], trained["status"], trained["widths"]) == ("007", "finished", [4, 6])
    scored = sscn("eval 007 --json").json
    assert (scored["model"], scored["split"], scored["samples"]) == ("007", "val", 64)
    assert (scored["instance_miou"], scored["flops"]) == (trained["instance_miou"], trained["flops"])
    cost = sscn("cost 007 --samples 64 --json").json
    assert cost["flops"] == pytest.approx(scored["flops"], abs=len(cost["layers"]) / 2)  # each layer's is rounded
    assert cost["parameters"] == scored["parameters"]
    assert sscn("eval 007 --views 2 --json").json["flops"] == pytest.approx(2 * scored["flops"], rel=0.05)


def test_a_shipped_model_scores_what_is_listed_and_can_lend_its_weights(sscn, monkeypatch, tmp_path):
    (tmp_path / "assets").mkdir()
    monkeypatch.setattr(home, "bundled", lambda name: tmp_path / name)
    assert sscn("ship done first").code == sscn("ship first second --views 2").code == 0
    assert "already" in sscn("ship done first").err
    listed = sscn("models --json").json
    assert [(one["name"], one["views"]) for one in listed] == [("first", 1), ("second", 2)]
    assert [listed[0][key] for key in ("dataset", "family", "protocol")] == ["generated-shapes", "ssc-unet", "aligned"]
    for one in listed:
        scored = sscn(f"eval {one['name']} --json").json
        assert all(scored[key] == one[key] for key in ("split", "instance_miou", "flops", "samples"))
        assert (one["split"], one["val"]["split"]) == ("test", "val") and one["name"] in sscn("models").out
    assert listed[0]["val"]["instance_miou"] == pytest.approx(open_run("done").summary().headline, abs=0.5)


def test_a_runs_test_score_is_kept_only_when_it_is_asked_for_at_its_own_views(sscn):
    sscn("eval done --split test --views 2")
    assert open_run("done").summary("test") is None
    assert sscn("eval done --split test --json").json["instance_miou"] == open_run("done").summary("test").headline


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("runs", "finished"),
        ("runs show done", "% instance mIoU"),
        ("eval done", "chair"),
        ("cost tiny.toml --samples 1", "FLOPs"),
        ("presets", "quick"),
        ("presets tiny.toml", "[training]"),
        ("sweep tiny.toml --seed 1 --dry-run", "queued"),
        ("train tiny.toml --queue", "is queued"),
    ],
)
def test_a_command_prints_text_or_json(sscn, line, text):
    result = sscn(line)
    assert result.code == 0 and text in result.out
    assert sscn(f"{line} --json").json


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train nothing", "nor a preset"),
        ("train quick", "sscn data add shapenet"),
        ("train tiny.toml -s epochs=1", "training.epochs"),
        ("train tiny.toml -s seed", "KEY=VALUE"),
        ("train tiny.toml -s model.widths=", "model.widths"),
        ("train tiny.toml --name done", "already"),
        ("train tiny.toml --name ../x --queue", "letters and digits"),
        ("sweep tiny.toml --family ssc-fcn --family x", "model.family"),
        ("sweep tiny.toml --widths 8;16", "model.widths"),
        ("eval nothing", "not a shipped model"),
        ("eval tiny.toml", "safetensors"),
        ("eval done --split dev", "no 'dev' split"),
        ("eval done --views 0", "views"),
        ("eval done --dataset generated-rooms", "other classes"),
        ("cost done -s seed=1", "cannot be changed"),
        ("presets nothing", "nor a preset"),
        ("runs show nothing", "no run named"),
        ("runs stop done", "nothing to stop"),
        ("runs resume done", "nothing to resume"),
        ("runs resume done --queue", "nothing to resume"),
        ("runs delete .. --yes", "no run named"),
    ],
)
def test_bad_input_names_the_cause_and_changes_nothing(sscn, line, message):
    before = list_runs()
    result = sscn(f"{line} --json")
    assert (result.code, result.out) == (1, "") and message in result.err
    assert list_runs() == before


def test_values_need_no_quotes_or_brackets():
    given = ["model.widths=[8, 16]", "input.features=one,color", " seed = 3", "protocol=rotated", "model.residual=true"]
    assert list(parse_overrides(given).values()) == [[8, 16], ["one", "color"], 3, "rotated", True]


@pytest.mark.parametrize(
    ("signals", "status"),
    [([signal.SIGINT], "stopped"), ([signal.SIGTERM], "stopped"), ([signal.SIGINT] * 2, "interrupted")],
)
def test_ctrl_c_stops_and_a_second_one_does_not_wait(sscn, monkeypatch, request, signals, status):
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job ignores it
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))
    step = Trainer.step

    def signalled_step(self, number):
        for sent in signals if number == 2 else ():
            signal.raise_signal(sent)
        return step(self, number)

    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "step", signalled_step)
        assert sscn("train tiny.toml --name a").code == 130
    assert open_run("a").state().status == status and "sscn runs resume a" in sscn("runs show a").out
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    assert sscn("runs resume a --json").json["status"] == "finished"
    assert weights(open_run("a")) == unbroken_weights.__wrapped__(tiny())


def test_ctrl_c_before_the_first_step_is_not_lost(sscn, monkeypatch):
    train = loop.train
    monkeypatch.setattr(loop, "train", lambda *given: (signal.raise_signal(signal.SIGINT), train(*given)))
    assert sscn("train tiny.toml --name a").code == 130
    assert open_run("a").curves().step == 1


def test_a_failed_run_exits_with_its_reason_and_lists_with_it(sscn, sscn_home):
    result = sscn("train tiny.toml --name a -s training.learning_rate=1e30")
    assert result.code == 1 and "diverged" in result.err
    (sscn_home / "runs" / "[bold]junk").mkdir()
    assert [entry["status"] for entry in sscn("runs --json").json] == ["finished", "failed", "damaged"]
    assert "diverged" in sscn("runs").out and "[bold]junk is damaged" in sscn("runs").out


def test_queue_stop_resume_and_delete(sscn, monkeypatch):
    assert sscn("train tiny.toml --name a --queue --json").json["status"] == "queued"
    assert sscn("runs stop a --json").json["status"] == "stopped"
    assert sscn("runs resume a --queue --json").json["status"] == "queued"
    monkeypatch.setattr(sys, "stdin", io.StringIO("n\n"))
    assert sscn("runs delete a").code == 1 and open_run("a")
    assert sscn("runs delete a --yes --json").json["status"] == "deleted"
    assert [entry["name"] for entry in sscn("runs --json").json] == ["done"]


def test_waiting_for_a_sweep_ends_with_its_runs(sscn, monkeypatch):
    assert sscn("sweep home/runs/done/config.toml --wait --json").json[0]["action"] == "skipped"
    monkeypatch.setattr(sweep, "start_worker", lambda: list_runs()[0][-1].run.set_state("failed"))
    result = sscn("sweep tiny.toml --wait")
    assert result.code == 1 and "did not finish" in result.err


def test_a_queue_without_a_worker_is_reported_and_not_waited_for(sscn):
    create_run(tiny()).save("state.json", State(status="queued", since=datetime.now(UTC) - timedelta(hours=1)))
    assert "Nothing is serving the queue" in sscn("runs").out
    result = sscn("sweep tiny.toml --wait")
    assert result.code == 1 and "Nothing is serving the queue" in result.err
