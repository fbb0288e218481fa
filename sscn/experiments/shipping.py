"""Turn a finished run into a model that ships with sscn: half precision, and scored as it is stored."""

import shutil
import tempfile
from functools import partial
from pathlib import Path

from sscn.data.catalog import open_dataset
from sscn.errors import InputError
from sscn.experiments.evaluation import evaluate
from sscn.experiments.run import SCORE_FILES, Run
from sscn.experiments.runs import check_name
from sscn.home import shipped_folder
from sscn.inference.checkpoint import encode, encode_borrowed, read_checkpoint
from sscn.inference.segmenter import load
from sscn.progress import Report


def ship(run: Run, name: str, views: int | None, report: Report) -> Run:
    """A run that is shipped already lends its weights, so that another number of views costs no space."""
    check_name(name)
    if (target := shipped_folder() / name).exists():
        raise InputError(f"There is a shipped model named {name} already.")
    if (status := run.state().status) != "finished":
        raise InputError(f"The run {run.name} is {status}. Only a finished one can ship.")
    dataset = open_dataset(run.config.dataset)
    if dataset.fingerprint != run.origin.data_fingerprint:
        raise InputError(f"The data set {dataset.name} here differs from the one that {run.name} was trained on.")
    config = run.config.model_validate(run.config.model_dump() | {"views": views or run.config.views})
    card, network, _ = read_checkpoint(run.checkpoint)
    card = card.model_copy(update={"views": config.views})
    lends = run.folder.parent == shipped_folder()

    shipped_folder().mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=shipped_folder()) as hidden:
        draft = Run(Path(hidden) / name)
        draft.folder.mkdir()
        for kept in ("run.json", "state.json", "curves.json"):
            shutil.copy(run.folder / kept, draft.folder)
        draft.save("config.toml", config.to_toml().encode())
        draft.save(draft.checkpoint.name, encode_borrowed(card, run.name) if lends else encode(card, network.half()))
        for split, file_name in SCORE_FILES.items():
            scored = evaluate(load(draft.checkpoint), dataset, split, progress=partial(report, f"Scoring {split}"))
            short = {sample: round(score, 2) for sample, score in scored.per_sample.items()}
            draft.save(file_name, scored.model_copy(update={"per_sample": short}))
        return Run(draft.folder.rename(target))
