"""Medians of wall-clock time."""

import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

import torch


def seconds(function: Callable[[], object]) -> float:
    started = time.perf_counter()
    function()
    return time.perf_counter() - started


def typical_seconds(calls: Sequence[Callable[[], object]], budget: float) -> float:
    """After a warm-up, the calls take turns for about `budget` seconds. The mean of each one's median."""
    rounds = min(25, max(3, int(budget / sum(map(seconds, calls)))))
    times = [[seconds(call) for call in calls] for _ in range(rounds)]
    return statistics.mean(map(statistics.median, zip(*times, strict=True)))


def dense_rate() -> float:
    """Multiply-adds per second in torch's matrix product, at its best."""
    matrices = (torch.randn(size, size) for size in (512, 1024, 2048))
    return max(len(m) ** 3 / min(seconds(partial(torch.mm, m, m)) for _ in range(6)) for m in matrices)


@contextmanager
def threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)
