"""Cross-entropy over points and its gradient, from one softmax per site."""

import numpy as np

from sscn.jit.compiler import Floats1, Floats2, Ints1, Ints2, kernel, task
from sscn.jit.threads import run_tasks
from sscn.jit.vectors import pointer

_TASK_ROWS = 128
_F = np.float32
_ROUNDER = _F(1.5 * 2**23)  # adding it rounds to a whole number, which then stands in the low bits


@task
def _exp(x: np.float32) -> np.float32:
    """For x <= 0, to float32's precision. Unlike the C library's, it vectorises."""
    x = _F(-80) if x < _F(-80) else x
    rounded = _F(x * _F(1.44269504) + _ROUNDER)
    twos = rounded - _ROUNDER
    r = x - twos * _F(0.693359375) + twos * _F(2.12194440e-4)
    series = _F(1 / 6) + r * (_F(1 / 24) + r * (_F(1 / 120) + r * _F(1 / 720)))
    power = np.int32((rounded.view(np.int32) + 127) << 23).view(np.float32)
    return (_F(1) + r * (_F(1) + r * (_F(0.5) + r * series))) * power


@task
def _softmax_rows(
    index: int, logits: Floats2, shares: Floats1, ranges: Ints2, weight: float, gradient: Floats2, norms: Floats1
) -> None:
    """`norms` gets what a site's logits are measured from, and `gradient` its derivative times the site's share."""
    classes, rows = logits.shape[1], range(index * _TASK_ROWS, min((index + 1) * _TASK_ROWS, len(logits)))
    for site in rows:
        row, result = pointer(logits, site * classes), pointer(gradient, site * classes)
        top = row[0]
        for at in range(classes):
            top = row[at] if row[at] > top else top
        for at in range(classes):
            result[at] = row[at] - top
        norms[site] = top
    block = pointer(gradient, rows.start * classes)
    for at in range(len(rows) * classes):
        block[at] = _exp(block[at])
    for site in rows:
        row, result, total = pointer(logits, site * classes), pointer(gradient, site * classes), _F(0)
        for at in range(classes):
            total += result[at]
        norms[site] = weight * (norms[site] + np.log(total))
        scale = _F(weight * shares[site] / total)
        for at in range(classes):
            result[at] *= scale
        if weight < 1:
            own, top, total = range(ranges[site, 0], ranges[site, 1]), _F(-np.inf), _F(0)
            for at in own:
                top = max(top, row[at])
            for at in own:
                total += _exp(row[at] - top)
            for at in own:
                result[at] += (1 - weight) * shares[site] / total * _exp(row[at] - top)
            norms[site] += (1 - weight) * (top + np.log(total))


@kernel
def point_loss(
    logits: Floats2, site_of_point: Ints1, labels: Ints1, ranges: Ints2, weight: float, gradient: Floats2
) -> float:
    """As `PlainBackend.point_loss`, and it fills `gradient`."""
    shares, count = np.zeros(len(logits), np.float32), 0
    for point in range(len(labels)):
        if not (0 <= site_of_point[point] < len(logits) and -1 <= labels[point] < logits.shape[1]):
            raise IndexError("A point's site or label is out of range.")
        shares[site_of_point[point]] += labels[point] >= 0
        count += labels[point] >= 0
    share, norms = _F(1 / max(count, 1)), np.empty(len(logits), np.float32)
    for site in range(len(shares)):
        shares[site] *= share
    run_tasks(_softmax_rows, -(-len(logits) // _TASK_ROWS), (logits, shares, ranges, weight, gradient, norms))
    total = 0.0
    for point in range(len(labels)):
        site, label = site_of_point[point], labels[point]
        if label >= 0:
            total += norms[site] - logits[site, label]
            gradient[site, label] -= share
    return total / max(count, 1)
