"""Cross-entropy over points, from one softmax per site."""

import numpy as np

from sscn.jit.compiler import Floats2, Ints1, kernel


@kernel
def tally_points(log_odds: Floats2, site_of_point: Ints1, labels: Ints1) -> tuple[float, int, np.ndarray]:
    """The summed loss, the number of labelled points, and that number for each site."""
    weights = np.zeros(len(log_odds), np.float32)
    total, count = 0.0, 0
    for point in range(len(labels)):
        site, label = site_of_point[point], labels[point]
        if not (0 <= site < len(log_odds) and -1 <= label < log_odds.shape[1]):
            raise IndexError("A point's site or label is out of range.")
        if label >= 0:
            total -= log_odds[site, label]
            weights[site] += 1
            count += 1
    return total, count, weights


@kernel
def subtract_labels(gradient: Floats2, site_of_point: Ints1, labels: Ints1, share: float) -> None:
    for point in range(len(labels)):
        if labels[point] >= 0:
            gradient[site_of_point[point], labels[point]] -= share
