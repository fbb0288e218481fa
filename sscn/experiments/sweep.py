"""Expand a grid of settings into the queue."""

import math
import time
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any, Literal, NamedTuple

from sscn.data.catalog import open_dataset
from sscn.errors import InputError
from sscn.experiments.config import Config, fitted_widths
from sscn.experiments.config_reader import make_config
from sscn.experiments.jobs import requeue, start_worker
from sscn.experiments.run import ACTIVE, RESUMABLE, Listed, Run
from sscn.experiments.runs import NO_WORKER, create_run, list_runs
from sscn.progress import Report

MAX_RUNS = 1000


class Swept(NamedTuple):
    config: Config
    action: Literal["queued", "resumed", "skipped"]
    run: Run | None  # None for a new run in a dry sweep


def expand(base: Mapping[str, Any], grid: Mapping[str, Sequence[Any]]) -> list[Config]:
    """Every combination of the grid's values, over the base's settings. Both have dotted keys."""
    if (size := math.prod(map(len, grid.values()))) > MAX_RUNS:
        raise InputError(f"The grid has {size:,} points, and the limit is {MAX_RUNS:,}.")
    configs = []
    for values in product(*grid.values()):
        point = dict(zip(grid, values, strict=True))
        settings = {**base, **point}
        widths = settings.get("model.widths")
        if "model.family" in grid and isinstance(widths, list):
            # So that one list of widths serves a grid of all families.
            settings["model.widths"] = fitted_widths(str(settings["model.family"]), widths)
        configs.append(config := make_config(settings, f"the grid point {point}"))
        if "input.scale" in grid and config.input.layout != "sphere":
            raise InputError(f"input.scale has no effect on the {config.input.layout} layout: set input.voxel_size.")
    return list(dict.fromkeys(configs))


def sweep(configs: Sequence[Config], dry: bool = False) -> list[Swept]:
    """Skips what has finished or is under way on the same data, and resumes what was cut short."""
    datasets = {name: open_dataset(name) for name in {config.dataset for config in configs}}
    for config in configs:
        config.card(datasets[config.dataset])  # all are checked before any is queued
    entries = sorted(list_runs()[0], key=lambda entry: entry.state.status not in RESUMABLE)
    existing = {(entry.run.config, entry.run.origin.data_fingerprint): entry for entry in entries}
    try:
        return [_place(config, existing.get((config, datasets[config.dataset].fingerprint)), dry) for config in configs]
    finally:
        if not dry:  # also for the runs that were queued before an error
            start_worker()


def wait_for(runs: Sequence[Run], report: Report) -> None:
    """Until all have ended. It is an error if any did not finish."""
    wanted = set(runs)
    while True:
        entries = [entry for entry in list_runs()[0] if entry.run in wanted]
        if not any(entry.state.status in ACTIVE for entry in entries):
            break
        if any(entry.state.message == NO_WORKER for entry in entries):
            raise InputError(NO_WORKER)
        report("Training", sum(e.curves.step for e in entries), sum(e.run.origin.steps for e in entries))
        time.sleep(1)
    finished = {entry.run for entry in entries if entry.state.status == "finished"}
    if unfinished := [run.name for run in runs if run not in finished]:
        raise InputError(f"These runs did not finish: {', '.join(unfinished)}. `sscn runs` says why.")


def _place(config: Config, entry: Listed | None, dry: bool) -> Swept:
    if entry is None:
        return Swept(config, "queued", None if dry else create_run(config, status="queued"))
    if entry.state.status not in RESUMABLE:
        return Swept(config, "skipped", entry.run)
    if not dry:
        requeue(entry.run)
    return Swept(config, "resumed", entry.run)
