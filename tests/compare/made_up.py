"""Runs that need no training."""

import json
import shutil
from datetime import UTC, datetime
from pathlib import Path

from sscn.experiments.comparison.results import results_on
from sscn.experiments.config_reader import make_config
from sscn.experiments.library import trained_models
from sscn.experiments.run import SCORE_FILES, Run

FINISHED = Path(__file__).parents[1] / "experiments" / "stored" / "format-1-finished"
SHAPES = {
    "class_miou": 60,
    "pixel_accuracy": 90,
    "class_iou": {"mug handle": 50, "mug body": 90, "cap crown": None},
    "category_miou": {"mug": 70},
    "confusion": [[6, 4, 0], [2, 88, 0], [0, 0, 0]],
    "per_sample": {"mug-1": 60, "mug-2": 70, "mug-3": 80},
    "data_fingerprint": "aaaaaaaa",
    "generated": False,
    "complete": True,
    "samples": 3,
    "views": 1,
    "activations": 1000,
    "parameters": 500,
}
NYUV2 = {"dataset": "nyuv2", "protocol": "nyuv2"}


def finished_run(folder, score=70, flops=1e7, settings=None, *, test=None, **scores):
    """With made-up scores, and the weights of a tiny network for generated shapes."""
    run = Run(folder)
    shutil.copytree(FINISHED, run.folder)
    settings = {"dataset": "shapenet", "protocol": "rotated"} | (settings or {})
    config = make_config(settings | {"dataset": "shapenet"}).model_copy(update={"dataset": settings["dataset"]})
    run.save("config.toml", config.to_toml().encode())
    origin = Run(FINISHED).origin.model_copy(update={"created": datetime.now(UTC), "train_samples": 1000})
    run.save("run.json", origin)
    record = SHAPES | {"dataset": config.dataset, "protocol": config.protocol, "flops": flops} | scores
    for split, value in (("val", score), ("test", test)):
        if value is not None:
            headline = (
                {"instance_miou": None, "pixel_accuracy": value}
                if config.protocol == "nyuv2"
                else {"instance_miou": value}
            )
            (run.folder / SCORE_FILES[split]).write_text(json.dumps(record | headline | {"split": split}))
    return run


def results(split="val"):
    return {result.name: result for result in results_on(trained_models(), split)[0]}
