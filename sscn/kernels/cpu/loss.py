"""Cross-entropy over points, from one softmax per site."""

import numpy as np

from sscn.jit.compiler import Floats2, Ints1, kernel


@kernel
def tally_points(
    logits: Floats2, chances: Floats2, site_of_point: Ints1, labels: Ints1
) -> tuple[float, int, np.ndarray]:
    """From the logits and their softmax: the summed loss, the number of labelled points, and that for each site."""
    weights = np.zeros(len(logits), np.float32)
    total, product, count = 0.0, 1.0, 0
    for point in range(len(labels)):
        site, label = site_of_point[point], labels[point]
        if not (0 <= site < len(logits) and -1 <= label < logits.shape[1]):
            raise IndexError("A point's site or label is out of range.")
        if label < 0:
            continue
        weights[site] += 1
        count += 1
        if chances[site, label] < 1e-30:  # it may have underflowed: go by way of the likeliest class
            likeliest = 0
            for rival in range(logits.shape[1]):
                likeliest = rival if logits[site, rival] > logits[site, likeliest] else likeliest
            total += logits[site, likeliest] - logits[site, label]
            label = likeliest
        product *= chances[site, label]
        if product < 1e-200:  # one logarithm for many points
            total, product = total - np.log(product), 1.0
    return total - np.log(product), count, weights


@kernel
def subtract_labels(gradient: Floats2, site_of_point: Ints1, labels: Ints1, share: float) -> None:
    for point in range(len(labels)):
        if labels[point] >= 0:
            gradient[site_of_point[point], labels[point]] -= share
