"""Runs and scores in words and in plain values, for the command line and the pages alike."""

from datetime import timedelta
from typing import Any

from sscn.experiments.config import Config
from sscn.experiments.records import Summary
from sscn.experiments.run import SCORE_FILES, Listed


def count_text(number: float) -> str:
    for limit, unit in ((1e12, " T"), (1e9, " G"), (1e6, " M"), (1e3, " k")):
        if number >= limit * 0.9995:
            return f"{number / limit:.3g}{unit}"
    return f"{number:.0f}"


def duration_text(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds))).removeprefix("0:")


def rough_duration(seconds: float) -> str:
    unit, length = next(
        (
            (unit, length)
            for unit, length in (("days", 86400), ("hours", 3600), ("minutes", 60))
            if seconds >= 2 * length
        ),
        ("seconds", 1),
    )
    return f"{max(round(seconds / length), 2):,} {unit}"


def summary_line(summary: Summary) -> str:
    name = "pixel accuracy" if summary.instance_miou is None else "instance mIoU"
    scores = f"{summary.headline:.2f} % {name}, {summary.class_miou:.2f} % class mIoU"
    if summary.by_class:
        scores = f"{summary.class_miou:.2f} % class mIoU, {summary.pixel_accuracy:.2f} % of points right"
    return (
        f"{scores}, {count_text(summary.flops)} FLOPs "
        f"per sample over {summary.views} view(s), on {summary.samples:,} {summary.split} samples of {summary.dataset}"
        + ("" if summary.complete else " (only a part of that split)")
    )


def describe_config(config: Config) -> dict[str, Any]:
    return {
        "dataset": config.dataset,
        "protocol": config.protocol,
        "family": config.model.family,
        "widths": list(config.model.widths),
        "scale": config.input.scale if config.input.layout == "sphere" else None,
        "epochs": config.training.epochs,
        "seed": config.seed,
    }


def describe_run(entry: Listed) -> dict[str, Any]:
    run = entry.run
    return {
        "name": run.name,
        "status": entry.state.status,
        "message": entry.state.message,
        **describe_config(run.config),
        "generated": run.origin.generated,
        "step": entry.curves.step,
        "steps": run.origin.steps,
        "seconds": entry.curves.seconds,
        "processor_seconds": entry.curves.processor_seconds,
        "folder": str(run.folder),
        **(entry.summary.model_dump() if entry.summary else {}),
    }


def describe_shipped(entry: Listed) -> dict[str, Any]:
    """The top level has the published score, as `sscn eval` gives it; both splits follow under their names."""
    scores = {split: summary.model_dump() for split in SCORE_FILES if (summary := entry.run.summary(split))}
    return describe_run(entry) | scores.get("test", {}) | scores


def shipped_row(entry: Listed) -> dict[str, str]:
    config, scores = entry.run.config, {split: entry.run.summary(split) for split in SCORE_FILES}
    published = scores["test"] or scores["val"]
    return {
        "name": entry.run.name,
        "protocol": config.protocol,
        "family": config.model.family,
        "epochs": f"{config.training.epochs:g}",
        "views": str(config.views),
        "FLOPs": count_text(published.flops) if published else "",
        **{split: f"{summary.headline:.2f}" if summary else "" for split, summary in scores.items()},
    }


def status_text(entry: Listed) -> str:
    status, done = entry.state.status, entry.curves.step / entry.run.origin.steps
    if status == "running" and done in (0, 1):
        return "scoring" if done else "starting"
    if status == "running":
        return f"running, {done:.0%}, {duration_text(entry.curves.seconds * (1 - done) / done)} left"
    return status if status == "finished" or done == 0 else f"{status} at {done:.0%}"


def run_row(entry: Listed) -> dict[str, str]:
    config, summary = entry.run.config, entry.summary
    return {
        "name": entry.run.name,
        "data": config.dataset,
        "status": status_text(entry),
        "time": duration_text(entry.curves.seconds),
        "val score": f"{summary.headline:.2f}{'' if summary.complete else ' (part)'}" if summary else "",
        "FLOPs": count_text(summary.flops) if summary else "",
    }
