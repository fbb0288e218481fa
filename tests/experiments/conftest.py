import multiprocessing

import pytest
import torch

from sscn.experiments.training import loop


@pytest.fixture
def one_thread(monkeypatch):
    """Here and in new processes, so that all of them add in the same order."""
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setattr(loop, "_SCORE_POINTS", 2)  # else scoring would be most of a tiny run
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture
def start(one_thread):
    """Runs a function of `children` in a process. They are forks of one server, which imports torch once."""
    context, processes = multiprocessing.get_context("forkserver"), []
    context.set_forkserver_preload(["tests.experiments.children"])

    def start(function, *arguments):
        processes.append(process := context.Process(target=function, args=arguments))
        process.start()
        return process

    yield start
    for process in processes:
        process.kill()
        process.join()
