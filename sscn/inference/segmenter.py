"""A trained network with its preprocessing."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import nn

from sscn.data.sample import UNLABELLED, Intrinsics, Sample
from sscn.errors import InputError
from sscn.inference.arrays import cloud_sample, frame_sample
from sscn.inference.card import MAX_VIEWS, Card
from sscn.inference.checkpoint import read_checkpoint
from sscn.inference.locate import find_checkpoint
from sscn.inference.preprocessing import Cloud, make_batch, prepare
from sscn.inference.views import evaluation_view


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
    ) -> np.ndarray:
        """A label for each of the `points` `(N, 3)`, Y up; -1 for those that are not finite.

        The labels are parts of one category: the given one, or else the likeliest. `colors` is `(N, 3)` uint8.
        """
        return self.label([cloud_sample(points, colors, category)], views)[0]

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
        if self.card.input.layout == "sphere":
            raise InputError("This model labels the parts of shapes, not RGB-D frames.")
        return self.label([frame_sample(rgb, depth_metres, intrinsics)], views)[0].reshape(np.shape(depth_metres))

    def label(self, samples: Sequence[Sample], views: int | None = None) -> list[np.ndarray]:
        """The labels of each sample's points, computed as one batch."""
        views = self.card.views if views is None else views
        if not isinstance(views, Integral) or not 1 <= views <= MAX_VIEWS:
            raise InputError(f"views must be a whole number from 1 to {MAX_VIEWS}, not {views}.")
        clouds = [prepare(self.card, sample) for sample in samples]
        results = []
        for cloud, (votes, row_of_point) in zip(clouds, self._vote(clouds, views), strict=True):
            labels = np.full(len(cloud.sample), UNLABELLED, np.int64)
            if len(cloud):
                labels[cloud.sample.usable] = self._decide(votes, cloud.sample.category, views)[row_of_point]
            results.append(labels)
        return results

    @torch.inference_mode()
    def _vote(self, clouds: list[Cloud], views: int) -> list[tuple[np.ndarray, np.ndarray | slice]]:
        """Per cloud, rows of summed logits and the row of each point. With one view the rows are the sites."""
        device, total = next(self.network.parameters()).device, None
        for index in range(views):
            poses = [evaluation_view(self.card, cloud.sample.name, index) for cloud in clouds]
            x, site_of_point, spans, _ = make_batch(self.card, clouds, poses)
            logits = self.network(x.to(device))
            if views == 1:
                starts, rows = np.searchsorted(x.sites.coords[0], range(len(clouds) + 1)), site_of_point.numpy()
                votes = np.split(logits.numpy(force=True), starts[1:-1])
                return [(votes[at], rows[span] - starts[at]) for at, span in enumerate(spans)]
            of_points = logits.index_select(0, site_of_point.to(device))
            total = of_points if total is None else total.add_(of_points)
        assert total is not None
        return [(total[span].numpy(force=True), slice(None)) for span in spans]

    def _decide(self, votes: np.ndarray, category: str | None, views: int) -> np.ndarray:
        taxonomy = self.card.taxonomy
        if category is not None:
            chosen = taxonomy.category(category)
        elif taxonomy.categories:
            belief = torch.from_numpy(votes / views).softmax(1).sum(0).numpy()
            chosen = max(taxonomy.categories, key=lambda candidate: belief[candidate.parts].sum())
        else:
            return votes.argmax(axis=1)
        return votes[:, chosen.first : chosen.parts.stop].argmax(axis=1) + chosen.first
