"""The JSON files in a run's folder."""

from typing import Literal

from pydantic import AwareDatetime, BaseModel, PositiveInt

from sscn.analysis.scores import MeanScores, Scores

FORMAT = 1

Status = Literal["queued", "running", "stopped", "interrupted", "failed", "finished"]


class Origin(BaseModel, frozen=True):
    """run.json, written once."""

    format: int = FORMAT
    created: AwareDatetime
    versions: dict[str, str]
    data_title: str
    data_fingerprint: str
    generated: bool
    score_name: str
    train_samples: int
    steps: PositiveInt


class State(BaseModel, frozen=True):
    """state.json."""

    status: Status
    since: AwareDatetime
    message: str = ""


class Curves(BaseModel, allow_inf_nan=False):
    """curves.json."""

    step: int = 0
    seconds: float = 0
    processor_seconds: float | None = None
    """Summed over this process's threads. Unlike `seconds`, it leaves out waiting for a busy machine."""
    loss: list[tuple[int, float]] = []
    """A step, and the mean training loss since the point before."""
    score: list[tuple[int, float]] = []
    """A step, and the one-view score on a fixed part of the validation split."""


class Summary(MeanScores, frozen=True, allow_inf_nan=False):
    """The figures of an evaluation. FLOPs and activations are means per sample, over all its views."""

    dataset: str
    data_fingerprint: str
    generated: bool
    protocol: str
    split: str
    complete: bool
    """False for a part of the official split."""
    samples: int
    views: int
    flops: float
    activations: float
    parameters: int


class Evaluation(Summary, Scores, frozen=True):
    """scores.json."""
