"""A trained network with its preprocessing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import nn

from sscn.data.formats.units import metres_per_unit
from sscn.data.sample import UNLABELLED, Intrinsics, Sample
from sscn.errors import InputError
from sscn.inference.arrays import cloud_sample, frame_sample
from sscn.inference.card import Card
from sscn.inference.checkpoint import read_checkpoint
from sscn.inference.density import DENSE_SHAPE, SHAPE_POINTS, enlarged, thinned, vote_on_dense_shape
from sscn.inference.locate import find_checkpoint
from sscn.inference.orientation import ROTATIONS, likeliest_rotation, upright_rotations
from sscn.inference.preprocessing import Cloud, prepare
from sscn.inference.voting import Votes, vote


class Labelling(NamedTuple):
    labels: np.ndarray
    """(N,); -1 for a point that is not finite or has no depth."""
    confidence: np.ndarray
    """(N,): the probability of that label."""
    category: str | None
    """The given one, or the likeliest."""
    rotation: np.ndarray
    """(3, 3): what turned the sample into the pose in which it was labelled."""


def default_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def load(model: str | Path, device: str | torch.device | None = None) -> "Segmenter":
    """A shipped model, a run, or a checkpoint's path. It runs on a GPU if there is one."""
    card, network, _ = read_checkpoint(find_checkpoint(model))
    return Segmenter(card, network.to(device or default_device()).eval())


@dataclass(frozen=True)
class Segmenter:
    """Several threads may use one. `views` defaults to the card's; the logits of all views are summed."""

    card: Card
    network: nn.Module

    @property
    def class_names(self) -> tuple[str, ...]:
        return self.card.taxonomy.classes

    def predict(
        self,
        points: ArrayLike,
        category: str | None = None,
        views: int | None = None,
        *,
        colors: ArrayLike | None = None,
        up: str | None = None,
        units: str | None = None,
    ) -> np.ndarray:
        """A label for each of the `points` `(N, 3)`; -1 for those that are not finite.

        The labels are parts of one category: the given one, or else the likeliest. `colors` is `(N, 3)` uint8.
        `up` is the vertical axis, such as "z". Without it, a model of aligned shapes finds it and others take Y.
        `units`, such as "mm", are metres by default. A model of your own scans takes both from its training files.
        """
        return self.infer(replace(cloud_sample(points, colors, category), units=units), views, up=up).labels

    def predict_rgbd(
        self,
        rgb: ArrayLike,
        depth_metres: ArrayLike,
        intrinsics: Intrinsics | ArrayLike | None = None,
        views: int | None = None,
    ) -> np.ndarray:
        """Labels `(H, W)` for `rgb` `(H, W, 3)` uint8; -1 where the depth is 0 or not finite.

        `intrinsics` is `(fx, fy, cx, cy)` or a 3 x 3 matrix. The default is NYU's camera, scaled to the image.
        """
        return self.infer(frame_sample(rgb, depth_metres, intrinsics), views).labels.reshape(np.shape(depth_metres))

    def infer(
        self, sample: Sample, views: int | None = None, *, up: str | None = None, posed: bool = False
    ) -> Labelling:
        """Label a sample as users bring it: of any density and, unless it is `posed` as in training, in any pose.

        `up` is a cloud's vertical axis. Without it, a model of the aligned protocol finds it and others take Y.
        A model of a user's own scans takes the axis and the units of its training files, unless the sample has its own.
        """
        views, up = self.card.checked_views(views), up or sample.up or self.card.up
        places: np.ndarray | slice = slice(None)
        if sample.depth is not None:
            if self.card.input.layout == "sphere":
                raise InputError("This model labels the parts of shapes, not RGB-D frames.")
            sample, places = enlarged(sample)
        elif (metres := metres_per_unit(sample.units or self.card.units or "m")) != 1:
            sample = replace(sample, cloud=sample.points * np.float64(metres))
        cloud = prepare(self.card, sample)
        labels, confidence = np.full(len(sample), UNLABELLED, np.int64), np.zeros(len(sample), np.float32)
        rotation, category = ROTATIONS[0], sample.category
        if len(cloud):
            rotation = rotation if posed or sample.depth is not None else self._rotation(cloud, up)
            cloud = cloud.turned(rotation)
            if self.card.protocol in ("aligned", "rotated") and len(cloud) > DENSE_SHAPE:
                votes = vote_on_dense_shape(self.card, self.network, cloud, views)
            else:
                (votes,) = vote(self.card, self.network, [cloud], range(views))
            category, classes = self._choices(votes, category)
            labels[sample.usable], confidence[sample.usable] = votes.labels(classes), votes.confidence(classes)
        return Labelling(labels[places], confidence[places], category, rotation)

    def label(self, samples: Sequence[Sample], views: int | None = None) -> list[np.ndarray]:
        """The labels of a data set's samples, taken as they are and computed as one batch."""
        views, results = self.card.checked_views(views), []
        clouds = [prepare(self.card, sample) for sample in samples]
        for cloud, votes in zip(clouds, vote(self.card, self.network, clouds, range(views)), strict=True):
            labels = np.full(len(cloud.sample), UNLABELLED, np.int64)
            if len(cloud):
                labels[cloud.sample.usable] = votes.labels(self._choices(votes, cloud.sample.category)[1])
            results.append(labels)
        return results

    def _rotation(self, cloud: Cloud, up: str | None) -> np.ndarray:
        candidates = ROTATIONS if up is None else upright_rotations(up)
        if self.card.protocol != "aligned" or not self.card.taxonomy.categories:
            return candidates[0]
        return likeliest_rotation(self.card, self.network, thinned(cloud, SHAPE_POINTS), candidates)

    def _choices(self, votes: Votes, category: str | None) -> tuple[str | None, range]:
        """The category, given or likeliest, and the classes that it allows."""
        taxonomy = self.card.taxonomy
        if category is None and not taxonomy.categories:
            return None, range(len(taxonomy.classes))
        chosen = votes.likeliest_category(taxonomy) if category is None else taxonomy.category(category)
        return chosen.name, chosen.parts
