"""`python -m tests.shipped.robustness [shapenet|nyuv2]`: the two best models on validation samples changed as users'
differ. It prints the tables of docs/results.md."""

import sys
from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

import sscn
from sscn.analysis.scores import Scorer
from sscn.data.catalog import open_dataset
from sscn.inference.orientation import ROTATIONS

SHAPES = 240


def score(segmenter, samples, predict):
    """`predict` takes a sample and its number. Points that it leaves without a label are not scored."""
    scorer = Scorer(segmenter.card.taxonomy)
    for index, sample in enumerate(samples):
        labels = predict(sample, index)
        scorer.add(replace(sample, labels=np.where(labels < 0, -1, sample.labels)), labels.clip(0))
    return scorer.scores().headline


def denser(points, index):
    """Twenty times the points: the given ones, and others between each and its nearest neighbours."""
    random, near = np.random.default_rng(index), KDTree(points).query(points, 5)[1]
    weights = random.dirichlet(np.ones(5), (19, len(points)))
    return np.concatenate([points, *np.einsum("cpn,pni->cpi", weights, points[near])])


def with_holes(depth, index):
    """A seventh is missing, in patches of 25 x 28 pixels."""
    return np.where(np.random.default_rng(index).random((17, 20)).repeat(25, 0).repeat(28, 1) < 1 / 7, np.nan, depth)


def at_resolution(segmenter, frame, factor):
    """The labels of the frame's own pixels, from a copy that is this many times as wide."""
    shape = frame.depth.shape
    pixels = nearest(np.multiply(shape, factor).round().astype(int), shape)
    rgb, camera = frame.colors.reshape(*shape, 3), frame.intrinsics.zoomed(factor)
    labels = segmenter.predict_rgbd(rgb[pixels], frame.depth[pixels], camera)
    return labels[nearest(shape, labels.shape)].ravel()


def nearest(new_shape, shape):
    return np.ix_(*((2 * np.arange(new) + 1) * old // (2 * new) for new, old in zip(new_shape, shape, strict=True)))


def shape_cases(model):
    far = np.array([5e5, 4e6, 300])
    return {
        "As `sscn eval` takes them": lambda s, _: model.label([s])[0],
        "Through `predict`, which searches for the pose": lambda s, _: model.predict(s.points, s.category),
        "In millimetres, 4 km from the origin": lambda s, _: model.predict(s.points * 1000.0 + far, s.category),
        "With 20 times the points": lambda s, n: model.predict(denser(s.points, n), s.category)[: len(s)],
        "In the 24 orientations, in turn": lambda s, n: model.predict(s.points @ ROTATIONS[n % 24].T, s.category),
        "Without the category": lambda s, _: model.predict(s.points),
        "In the 24 orientations, without the category": lambda s, n: model.predict(s.points @ ROTATIONS[n % 24].T),
    }


def frame_cases(model):
    def holed(frame, index):
        return model.predict_rgbd(frame.colors.reshape(*frame.depth.shape, 3), with_holes(frame.depth, index)).ravel()

    return {
        "As `sscn eval` takes them": lambda frame, _: model.label([frame])[0],
        "With a seventh of the depth missing, on the rest": holed,
        "At a quarter of the width": lambda frame, _: at_resolution(model, frame, 0.25),
        "At twice the width": lambda frame, _: at_resolution(model, frame, 2),
    }


if __name__ == "__main__":
    for name, cases, count in (("shapenet", shape_cases, SHAPES), ("nyuv2", frame_cases, 27)):
        if name in (sys.argv[1:] or [name]):
            segmenter, samples = sscn.load(f"{name}-best"), open_dataset(name).split("val").thinned(count)
            for title, predict in cases(segmenter).items():
                print(f"| {title} | {score(segmenter, samples, predict):.1f} |", flush=True)
