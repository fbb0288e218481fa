"""Bring users' samples to the density that a model was trained on. Denser or sparser ones activate other sites."""

import numpy as np
from torch import nn

from sscn.data.nyuv2 import NYU_CAMERA
from sscn.data.sample import Sample
from sscn.inference.card import Card
from sscn.inference.preprocessing import Cloud
from sscn.inference.voting import Votes, vote

SHAPE_POINTS = 2800
"""ShapeNet Part has about 2,700 a shape, and never 3,000."""
DENSE_SHAPE = 3500
_VOTERS = 40_000
_MOST_REPEATS = 8


def thinned(cloud: Cloud, at_most: int, seed: int = 0) -> Cloud:
    if len(cloud) <= at_most:
        return cloud
    return cloud.subset(np.random.default_rng(seed).choice(len(cloud), at_most, replace=False))


def vote_on_dense_shape(card: Card, network: nn.Module, cloud: Cloud, views: int) -> Votes:
    """Each view sees other points, and every point takes the votes of its nearest."""
    voters, sums = thinned(cloud, _VOTERS), np.float32(0)
    for index in range(views):
        seen = thinned(voters, SHAPE_POINTS, index)
        (votes,) = vote(card, network, [seen], range(index, index + 1))
        sums = sums + votes.sums[votes.row_of_point][_nearest(seen, voters)]
    return Votes(np.asarray(sums), views, slice(None) if voters is cloud else _nearest(voters, cloud))


def enlarged(frame: Sample) -> tuple[Sample, np.ndarray | slice]:
    """A frame whose pixels are about as close as NYU's, and where the given frame's pixels are in it."""
    assert frame.depth is not None and frame.intrinsics is not None
    (height, width), camera = frame.depth.shape, frame.intrinsics
    times = min(round(NYU_CAMERA.fx / camera.fx), _MOST_REPEATS, int((4e6 / max(len(frame), 1)) ** 0.5))
    if times <= 1:
        return frame, slice(None)
    source = np.arange(len(frame)).reshape(height, width).repeat(times, 0).repeat(times, 1)
    larger = Sample(
        name=frame.name,
        depth=frame.depth.take(source),
        colors=None if frame.colors is None else frame.colors[source.ravel()],
        intrinsics=camera.zoomed(times),
    )
    return larger, np.arange(source.size).reshape(source.shape)[times // 2 :: times, times // 2 :: times].ravel()


def _nearest(among: Cloud, to: Cloud) -> np.ndarray:
    from scipy.spatial import KDTree  # a third of a second, which most predictions do not need

    return KDTree(among.voxels.T).query(to.voxels.T, workers=-1)[1]
