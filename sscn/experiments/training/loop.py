"""Take a run from its last checkpoint to its final score, and leave its folder truthful however that ends."""

import errno
import math
import tempfile
import time
import traceback
from contextlib import suppress
from pathlib import Path

import numpy as np
import torch

from sscn.data.catalog import open_dataset
from sscn.data.dataset import Dataset
from sscn.errors import InputError, failure_text
from sscn.experiments.config import Config
from sscn.experiments.evaluation import evaluate
from sscn.experiments.records import Curves
from sscn.experiments.run import Run
from sscn.experiments.training.cluster import Cluster
from sscn.experiments.training.fine_tuning import adopt_weights
from sscn.experiments.training.trainer import Trainer
from sscn.inference.checkpoint import encode, is_finite, read_checkpoint
from sscn.inference.segmenter import Segmenter, default_device
from sscn.jit.buffers import keep_freed_memory
from sscn.progress import Report
from sscn.storage import remove_drafts

_LOSS_POINTS, _SCORE_POINTS = 200, 10
_WATCHED_SAMPLES = {"shapes": 160, "frames": 8}
_WATCHED_POINTS = 500_000  # of scans, whose sizes vary
_CURVES_SECONDS = 0.5
_CHECKPOINT_SECONDS = 2, 15  # the shorter wait is for the start, when the Train page has most to show


class _Stopped(Exception):
    pass


def train(run: Run, report: Report = lambda *_: None, cluster: Cluster | None = None) -> None:
    """Returns when the run has finished or was stopped. Under `torchrun`, the other processes call `assist`."""
    keep_freed_memory()
    lock = run.hold()
    try:
        if run.state().status != "finished":
            _attempt(run, report, cluster or Cluster(default_device()))
    finally:
        lock.release()


def assist(cluster: Cluster) -> None:
    keep_freed_memory()
    try:
        _follow_leader(cluster)
    except RuntimeError as error:  # mostly the leader's connection closing; it says why itself
        raise InputError(f"Process {cluster.rank} cannot go on: {error}") from error


def _follow_leader(cluster: Cluster) -> None:
    config, fingerprint = Config.model_validate_json(cluster.share()), cluster.share().decode()
    trainer = Trainer(config, _same_data(config, fingerprint), cluster)
    with tempfile.TemporaryDirectory() as folder:
        checkpoint = Path(folder) / "checkpoint"
        if content := cluster.share():
            checkpoint.write_bytes(content)
        first = _restore(trainer, checkpoint).step
    for number in range(first, trainer.steps):
        if _agree(cluster, trainer.step(number), False)[1]:
            return


def _attempt(run: Run, report: Report, cluster: Cluster) -> None:
    try:
        remove_drafts(run.folder)
        run.set_state("running")
        try:
            _train_and_score(run, report, cluster)
            run.set_state("finished")
        except _Stopped:
            run.set_state("stopped")
    except Exception as error:
        disk_full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        message = "The disk is full. Free some space, then resume the run." if disk_full else failure_text(error)
        with suppress(OSError):  # then the state stays "running" without a process, which reads as interrupted
            run.set_state("interrupted" if disk_full else "failed", message)
            with run.log.open("a", encoding="utf-8") as log:
                traceback.print_exc(file=log)
        raise InputError(f"{run.name}: {message}") from error


def _train_and_score(run: Run, report: Report, cluster: Cluster) -> None:
    dataset = _same_data(run.config, run.origin.data_fingerprint)
    cluster.share(run.config.model_dump_json().encode())
    cluster.share(dataset.fingerprint.encode())
    trainer = Trainer(run.config, dataset, cluster)
    if (model := run.config.training.start_from) and not run.checkpoint.exists():
        share = adopt_weights(trainer.network, trainer.card, model)
        _save_checkpoint(run, trainer, Curves())  # from here on it is like any resumed run, in every process
        with run.log.open("a", encoding="utf-8") as log:
            print(f"{share:.1%} of the weights start from {model}.", file=log)
    cluster.share(run.checkpoint.read_bytes() if cluster.size > 1 and run.checkpoint.exists() else b"")
    curves = _restore(trainer, run.checkpoint)
    _take_steps(run, trainer, dataset, curves, report)

    def progress(done: int, total: int) -> None:
        report("Scoring", done, total)
        if done < total and run.stop_requested():
            raise _Stopped

    run.save("scores.json", evaluate(Segmenter(trainer.card, trainer.network), dataset, progress=progress))


def _take_steps(run: Run, trainer: Trainer, dataset: Dataset, curves: Curves, report: Report) -> None:
    started = time.monotonic() - curves.seconds
    processor_started = time.process_time() - (curves.processor_seconds or 0)
    curves_saved = checkpoint_saved = -math.inf
    losses: list[float] = []
    run.save("curves.json", curves)
    for number in range(curves.step, trainer.steps):
        loss, stop = _agree(trainer.cluster, trainer.step(number), run.stop_requested())
        if not math.isfinite(loss):
            raise _diverged(number)
        losses.append(loss)
        curves.step, is_last = number + 1, stop or number + 1 == trainer.steps
        if is_last or _is_due(curves.step, trainer.steps, _LOSS_POINTS):
            curves.loss.append((curves.step, sum(losses) / len(losses)))
            losses.clear()
        if _is_due(curves.step, trainer.steps, _SCORE_POINTS):
            segmenter = Segmenter(trainer.card, trainer.network)
            score = evaluate(segmenter, dataset, views=1, at_most=_watched(dataset)).headline
            curves.score.append((curves.step, score))
        now = time.monotonic()
        curves.seconds, curves.processor_seconds = now - started, time.process_time() - processor_started
        if is_last or now - checkpoint_saved > np.clip(curves.seconds / 4, *_CHECKPOINT_SECONDS):
            _save_checkpoint(run, trainer, curves)
            checkpoint_saved = time.monotonic()
        if is_last or now - curves_saved > _CURVES_SECONDS:
            run.save("curves.json", curves)
            curves_saved = now
        report("Training", curves.step, trainer.steps)
        if stop:
            raise _Stopped


def _save_checkpoint(run: Run, trainer: Trainer, curves: Curves) -> None:
    """Weights, optimizer and curves share one file, so that they always belong to the same step."""
    if not is_finite(trainer.network):
        raise _diverged(curves.step - 1)
    state = trainer.optimizer_tensors() if curves.step < trainer.steps else {}
    state["curves"] = torch.frombuffer(bytearray(curves.model_dump_json().encode()), dtype=torch.uint8)
    run.save(run.checkpoint.name, encode(trainer.card, trainer.network, state))


def _restore(trainer: Trainer, checkpoint: Path) -> Curves:
    if not checkpoint.exists():
        return Curves()
    try:
        _, network, state = read_checkpoint(checkpoint)
        if "curves" not in state:
            raise InputError(f"{checkpoint} holds no state of training.")
        curves = Curves.model_validate_json(state.pop("curves").numpy().tobytes())
        trainer.restore(network.state_dict(), state)
    except (ValueError, RuntimeError, AttributeError, KeyError) as error:
        cause = error if isinstance(error, InputError) else f"{checkpoint} does not belong to this run's config."
        raise InputError(f"{cause} Without that file, the run would start over.") from error
    return curves


def _agree(cluster: Cluster, loss: float, stop: bool) -> tuple[float, bool]:
    """The mean loss of all processes, and whether any wants to stop."""
    losses, stops = cluster.total(torch.tensor([loss, float(stop)])).tolist()
    return losses / cluster.size, stops > 0


def _same_data(config: Config, fingerprint: str) -> Dataset:
    dataset = open_dataset(config.dataset)
    if dataset.fingerprint != fingerprint:
        raise InputError(f"The data set {dataset.name} here differs from the one that the run started on.")
    return dataset


def _watched(dataset: Dataset) -> int:
    """How many validation samples the curve's score is taken on."""
    return _WATCHED_SAMPLES.get(dataset.kind) or min(max(_WATCHED_POINTS // len(dataset.split("val")[0]), 1), 160)


def _is_due(step: int, steps: int, times: int) -> bool:
    return step * times // steps > (step - 1) * times // steps


def _diverged(number: int) -> InputError:
    return InputError(f"Training diverged at step {number + 1}: values are not finite. Lower training.learning_rate.")
