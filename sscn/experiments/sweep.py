"""Expand a grid of settings into the queue."""

import math
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any, Literal, NamedTuple

from sscn.data.catalog import open_dataset
from sscn.errors import InputError
from sscn.experiments.config import Config, make_config
from sscn.experiments.jobs import requeue, start_worker
from sscn.experiments.runs import RESUMABLE, Run, create_run, list_runs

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
            fitted = {"ssc-c3": widths[:1], "shape-context": widths[-1:] * 2}
            settings["model.widths"] = fitted.get(str(settings["model.family"]), widths)
        configs.append(make_config(settings, f"the grid point {point}"))
    return list(dict.fromkeys(configs))


def sweep(configs: Sequence[Config], dry: bool = False) -> list[Swept]:
    """Skips what has finished or is under way on the same data, and resumes what was cut short."""
    datasets = {name: open_dataset(name) for name in {config.dataset for config in configs}}
    for config in configs:
        config.card(datasets[config.dataset])  # all are checked before any is queued
    entries = sorted(list_runs()[0], key=lambda entry: entry.state.status not in RESUMABLE)
    existing = {(entry.run.config, entry.run.origin.data_fingerprint): entry for entry in entries}
    results = []
    for config in configs:
        entry = existing.get((config, datasets[config.dataset].fingerprint))
        if entry is None:
            results.append(Swept(config, "queued", None if dry else create_run(config, status="queued")))
        elif entry.state.status in RESUMABLE:
            if not dry:
                requeue(entry.run)
            results.append(Swept(config, "resumed", entry.run))
        else:
            results.append(Swept(config, "skipped", entry.run))
    if not dry:
        start_worker()
    return results
