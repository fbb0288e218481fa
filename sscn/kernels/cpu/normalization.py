"""Batch norm and ReLU together, in two passes forward and two backward.

Rows are too short for a vector loop, so the loops run over *lines* of several whole rows, against per-plane
constants that are repeated to the same length.
"""

import numpy as np

from sscn.jit.compiler import Floats1, Floats2, Floats3, kernel, task
from sscn.jit.threads import run_tasks
from sscn.jit.vectors import pointer

_TASK_LINES = 64
_ZERO = np.float32(0)

# Rows of the table of constants.
_MEAN, _SCALE, _BIAS, _INVERSE_DEVIATION, _DRIFT, _SLOPE = range(6)


@task
def _line_length(planes: int) -> int:
    """Whole rows, whole vectors, and at least 256 floats."""
    return planes * 8 * -(-32 // planes)


@task
def _task_count(x: Floats2, line: int) -> int:
    return -(-x.size // (line * _TASK_LINES))


@task
def _lines(index: int, x: Floats2, line: int) -> range:
    return range(index * _TASK_LINES * line, min((index + 1) * _TASK_LINES * line, x.size), line)


@task
def _set(constants: Floats2, row: int, plane: int, planes: int, value: float) -> None:
    for at in range(plane, constants.shape[1], planes):
        constants[row, at] = value


@task
def _totals(sums: Floats3, plane: int, planes: int) -> tuple[float, float]:
    first = second = 0.0
    for index in range(len(sums)):
        for at in range(plane, sums.shape[2], planes):
            first += sums[index, 0, at]
            second += sums[index, 1, at]
    return first, second


@task
def _sum_moments(index: int, x: Floats2, constants: Floats2, sums: Floats3) -> None:
    line = constants.shape[1]
    for start in _lines(index, x, line):
        values = pointer(x, start)
        for at in range(min(line, x.size - start)):
            centred = values[at] - constants[_MEAN, at]
            sums[index, 0, at] += centred
            sums[index, 1, at] += centred * centred


@task
def _activate(index: int, x: Floats2, constants: Floats2, floor: float, y: Floats2) -> None:
    line = constants.shape[1]
    for start in _lines(index, x, line):
        values, results = pointer(x, start), pointer(y, start)
        for at in range(min(line, x.size - start)):
            value = (values[at] - constants[_MEAN, at]) * constants[_SCALE, at] + constants[_BIAS, at]
            results[at] = floor if value < floor else value  # not max(): NaN must pass


@kernel
def forward(
    x: Floats2,
    weight: Floats1,
    bias: Floats1,
    running_mean: Floats1,
    running_var: Floats1,
    use_batch: bool,
    momentum: float,
    eps: float,
    relu: bool,
    y: Floats2,
) -> np.ndarray:
    """Fills `y`, and returns the constants that `backward` needs."""
    count, planes = x.shape
    line = _line_length(planes)
    tasks = _task_count(x, line)
    constants = np.zeros((6, line), np.float32)
    sums = np.zeros((tasks if use_batch else 0, 2, line), np.float32)
    if use_batch:
        # Measured from a value near the mean, the squares do not drown the variance.
        for plane in range(planes):
            rough = 0.0
            for sample in range(16):
                rough += x[sample * count // 16, plane]
            _set(constants, _MEAN, plane, planes, rough / 16)
        run_tasks(_sum_moments, tasks, (x, constants, sums))
    for plane in range(planes):
        mean, variance = np.float64(running_mean[plane]), np.float64(running_var[plane])
        if use_batch:
            total, squares = _totals(sums, plane, planes)
            mean = constants[_MEAN, plane] + total / count
            variance = abs(squares / count - (total / count) * (total / count))
            running_mean[plane] += momentum * (mean - running_mean[plane])
            running_var[plane] += momentum * (variance * count / (count - 1) - running_var[plane])
        inverse_deviation = 1 / np.sqrt(variance + eps)
        _set(constants, _MEAN, plane, planes, mean)
        _set(constants, _SCALE, plane, planes, weight[plane] * inverse_deviation)
        _set(constants, _BIAS, plane, planes, np.float64(bias[plane]))
        _set(constants, _INVERSE_DEVIATION, plane, planes, inverse_deviation)
    run_tasks(_activate, tasks, (x, constants, np.float32(0 if relu else -np.inf), y))
    return constants


@task
def _sum_gradients(index: int, x: Floats2, gradient: Floats2, constants: Floats2, floor: float, sums: Floats3) -> None:
    line = constants.shape[1]
    for start in _lines(index, x, line):
        values, incoming = pointer(x, start), pointer(gradient, start)
        for at in range(min(line, x.size - start)):
            centred, arriving = values[at] - constants[_MEAN, at], incoming[at]
            passed = _ZERO if centred * constants[_SCALE, at] + constants[_BIAS, at] <= floor else arriving
            sums[index, 0, at] += passed
            sums[index, 1, at] += passed * centred


@task
def _pass_back(index: int, x: Floats2, gradient: Floats2, constants: Floats2, floor: float, result: Floats2) -> None:
    line = constants.shape[1]
    for start in _lines(index, x, line):
        values, incoming, outgoing = pointer(x, start), pointer(gradient, start), pointer(result, start)
        for at in range(min(line, x.size - start)):
            centred, arriving, scale = values[at] - constants[_MEAN, at], incoming[at], constants[_SCALE, at]
            passed = _ZERO if centred * scale + constants[_BIAS, at] <= floor else arriving
            outgoing[at] = (passed - constants[_DRIFT, at] - centred * constants[_SLOPE, at]) * scale


@kernel
def backward(
    x: Floats2, gradient: Floats2, constants: Floats2, use_batch: bool, relu: bool, result: Floats2
) -> tuple[np.ndarray, np.ndarray]:
    """Fills `result` with the gradient of `x`, and returns those of the weight and the bias."""
    count, planes = x.shape
    tasks, floor = _task_count(x, constants.shape[1]), np.float32(0 if relu else -np.inf)
    sums = np.zeros((tasks, 2, constants.shape[1]), np.float32)
    run_tasks(_sum_gradients, tasks, (x, gradient, constants, floor, sums))
    of_weight, of_bias = np.empty(planes, np.float32), np.empty(planes, np.float32)
    for plane in range(planes):
        total, along = _totals(sums, plane, planes)
        inverse_deviation = constants[_INVERSE_DEVIATION, plane]
        of_weight[plane], of_bias[plane] = along * inverse_deviation, total
        if use_batch:
            _set(constants, _DRIFT, plane, planes, total / count)
            _set(constants, _SLOPE, plane, planes, along * inverse_deviation * inverse_deviation / count)
    run_tasks(_pass_back, tasks, (x, gradient, constants, floor, result))
    return of_weight, of_bias
