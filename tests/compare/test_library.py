from dataclasses import replace

from sscn.data.catalog import open_dataset
from sscn.experiments.library import models_for, read_library, summary_of, trained_models
from sscn.experiments.run import Run
from sscn.inference.locate import find_checkpoint
from tests.compare.made_up import NYUV2


def names(entries):
    return [entry.run.name for entry in entries]


def test_a_run_is_read_again_only_when_it_changes(add_run, monkeypatch):
    run, read, listed = add_run("one", score=70, test=60), [], Run.listed
    monkeypatch.setattr(Run, "listed", lambda self: read.append(self.name) or listed(self))
    assert [summary_of(trained_models()[0], split).headline for split in ("val", "test")] == [70, 60]
    assert read == ["one"]
    run.delete()
    assert trained_models() == []
    add_run("one", score=71.5, test=61.5)
    assert [summary_of(trained_models()[0], split).headline for split in ("val", "test")] == [71.5, 61.5]


def test_a_run_whose_process_dies_is_not_remembered_as_running(add_run):
    run = add_run("one")
    run.set_state("running")
    lock = run.hold()
    assert trained_models()[0].state.status == "running"
    lock.release()
    assert trained_models()[0].state.status == "interrupted"


def test_runs_that_cannot_be_opened_are_named_and_left_out(add_run):
    add_run("sound")
    broken = add_run("broken")
    assert len(trained_models()) == 2
    (broken.folder / "scores.json").write_text("{")
    models, damaged = read_library()
    assert names(models) == ["sound"]
    assert list(damaged) == ["broken"] and "scores.json" in damaged["broken"]


def test_a_run_keeps_its_name_when_a_model_of_that_name_ships(add_run):
    run = add_run("taken")
    add_run("taken", shipped=True)
    assert [entry.run for entry in trained_models()] == [run]
    assert find_checkpoint("taken") == run.checkpoint


def test_the_best_shipped_model_leads_unless_a_run_knows_the_data_better(add_run):
    add_run("a-baseline", shipped=True)
    add_run("shapenet-best", shipped=True)
    add_run("nyuv2-best", settings=NYUV2, shipped=True)
    add_run("my-best")
    generated = open_dataset("generated-shapes")
    real, scans = replace(generated, name="shapenet", generated=False), replace(generated, name="yard", kind="scans")
    assert names(models_for(real)) == names(models_for(generated)) == ["shapenet-best", "my-best", "a-baseline"]

    add_run("unfinished", settings={"dataset": "generated-shapes"}).set_state("stopped")
    assert names(models_for(generated))[:2] == ["shapenet-best", "unfinished"]
    add_run("finished", settings={"dataset": "generated-shapes"})
    assert names(models_for(generated))[:2] == ["finished", "shapenet-best"]
    add_run("yard-net", settings={"dataset": "yard", "protocol": "custom"})
    assert names(models_for(scans)) == ["yard-net"]


def test_a_cost_that_is_not_finite_is_damage_and_spoils_no_plot(add_run):
    add_run("good")
    add_run("edited", flops=float("inf"))
    models, damaged = read_library()
    assert names(models) == ["good"] and "flops: Input should be a finite number" in damaged["edited"]
