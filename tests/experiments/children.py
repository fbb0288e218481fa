"""What the tests do in other processes."""

import os
import signal
import sys

import torch

from sscn.cli.main import main
from sscn.data.catalog import open_dataset
from sscn.experiments.run import Run
from sscn.experiments.training import loop
from sscn.experiments.training.trainer import Trainer

# Slow the first time, so the fork server does it for all its children.
torch.optim.SGD([torch.zeros(1)])
list(open_dataset("generated-shapes").split("val"))


def train_until_killed(run, moment, call):
    """`kill -9` on that call of a step, or of the saving of a file, which is left half written."""
    calls = iter(range(1, call + 1))
    step, save = Trainer.step, Run.save

    def die():
        os.kill(os.getpid(), signal.SIGKILL)

    def die_in_write(descriptor):
        os.ftruncate(descriptor, os.fstat(descriptor).st_size // 2)
        die()

    def fatal_step(self, number):
        loss = step(self, number)
        return die() if moment == "step" and next(calls) == call else loss

    def fatal_save(self, file_name, content):
        if moment == file_name and next(calls) == call:
            os.fsync = die_in_write
        save(self, file_name, content)

    Trainer.step, Run.save = fatal_step, fatal_save
    loop._CHECKPOINT_SECONDS, loop._SCORE_POINTS = (0, 0), 2
    loop.train(run, lambda stage, *_: stage == moment and die())


def command(environment, log, arguments, before_step):
    """`sscn ARGUMENTS`. `before_step` maps a step's number to a signal that arrives then."""
    step = Trainer.step

    def signalled_step(self, number):
        if number in before_step:
            signal.raise_signal(before_step[number])
        return step(self, number)

    Trainer.step, loop._SCORE_POINTS = signalled_step, 2
    os.environ.update(environment)
    sys.argv = ["sscn", *arguments]
    sys.stdout = sys.stderr = log.open("w", buffering=1)
    main()
