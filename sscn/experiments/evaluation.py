"""Score a model on a split, and count its cost on the way."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from sscn.analysis.meter import Meter, parameter_count
from sscn.analysis.scores import Scorer
from sscn.data.dataset import Dataset
from sscn.data.sample import Sample
from sscn.errors import InputError
from sscn.experiments.records import Evaluation
from sscn.experiments.run import SCORE_FILES, Run
from sscn.home import runs_folder
from sscn.inference.card import Card
from sscn.inference.segmenter import Segmenter
from sscn.progress import Progress

_BATCH_POINTS = 64_000
_BATCH_CELLS = 2**20


def evaluate(
    segmenter: Segmenter,
    dataset: Dataset,
    split: str = "val",
    views: int | None = None,
    *,
    at_most: int | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """`at_most` takes evenly spaced samples. `progress` is told the samples done and their total."""
    card, samples = segmenter.card, dataset.split(split)
    if not card.taxonomy.matches(dataset.taxonomy):
        raise InputError(f"The model was trained on {card.dataset}, and {dataset.name} has other classes.")
    samples = samples.thinned(at_most or len(samples))
    views = card.checked_views(views)
    meter, scorer, done = Meter(segmenter.network), Scorer(dataset.taxonomy), 0
    for batch in _batches(card, samples):
        for sample, labels in zip(batch, Segmenter(card, meter.model).label(batch, views), strict=True):
            scorer.add(sample, labels)
        done += len(batch)
        if progress:
            progress(done, len(samples))
    return Evaluation(
        **dict(scorer.scores()),
        dataset=dataset.name,
        data_fingerprint=dataset.fingerprint,
        generated=dataset.generated,
        protocol=card.protocol,
        split=split,
        complete=samples.complete,
        samples=len(samples),
        views=views,
        flops=meter.cost.flops / len(samples),
        activations=meter.cost.activations / len(samples),
        parameters=parameter_count(segmenter.network),
    )


def keep_test_score(checkpoint: Path, evaluation: Evaluation) -> None:
    """Stores it with a finished run of the user's, if it is the run's own data set, views and test split."""
    run = Run(checkpoint.parent)
    if evaluation.split != "test" or run.folder.parent != runs_folder() or checkpoint != run.checkpoint:
        return
    own = run.summary()
    if own and (own.data_fingerprint, own.views) == (evaluation.data_fingerprint, evaluation.views):
        run.save(SCORE_FILES["test"], evaluation)


def _batches(card: Card, samples: Sequence[Sample]) -> Iterator[list[Sample]]:
    most = _BATCH_CELLS // card.input.scale**3 if card.model.family == "dense-3d" else len(samples)
    batch: list[Sample] = []
    for sample in samples:
        batch.append(sample)
        if sum(map(len, batch)) >= _BATCH_POINTS or len(batch) >= most:
            yield batch
            batch = []
    if batch:
        yield batch
