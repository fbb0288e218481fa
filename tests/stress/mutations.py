"""Every reader gets seeded mutations of a good file. Each must end in a result or an `InputError`, within the caps."""

import multiprocessing
import os
import random
import re
import resource
import sys
import tempfile
import traceback
import warnings
from pathlib import Path

import psutil
import torch

from sscn.errors import InputError
from tests.stress.good_files import write_good_files

ROUNDS = int(os.environ.get("ROUNDS", "300"))
MORE_BYTES, SECONDS = 2**31, 10
WORDS = [b"", b"0", b"-1", b"nan", b"inf", b"1e308", b"1e-320", b"99999999999999999999", b"40000000", b"x", b'"', b"\n"]
WORDS += [b"NaN", b"Infinity", b"1e999", b"null", b"[]"]
BYTES = [b"\0" * 4, b"\xff" * 4, b"\xff\xff\xff\x7f", b"\0\0\x80\x7f", b"\0\0\0\x02", b"\xff" * 8]


def mutated(content, seed):
    draw, content = random.Random(seed), bytearray(content)
    for _ in range(draw.choice((1, 1, 2, 5))):
        at = draw.randint(0, draw.choice((min(len(content), 400), len(content))))  # headers matter most
        word = re.compile(rb"[\w.+-]+").search(content, at)
        match draw.randrange(7):
            case 0:
                del content[at:]
            case 1:
                content[at : at + 1] = draw.randbytes(1)
            case 2:
                new = draw.choice(BYTES)
                content[at : at + len(new)] = new
            case 3:
                del content[at : at + draw.randint(1, 60)]
            case 4:
                content[at:at] = content[at : at + draw.randint(1, 200)]
            case _ if word:
                content[word.start() : word.end()] = draw.choice(WORDS)
    return content


def feed(read, good, path, first, pipe):
    """Tells the parent each seed and then its fault, so that a crash or a hang is pinned on the right one."""
    cap = psutil.Process().memory_info().vms + MORE_BYTES
    resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    warnings.simplefilter("error", RuntimeWarning)
    for seed in range(first, ROUNDS):
        path.write_bytes(mutated(good, seed))
        try:
            read(path)
            pipe.send(None)
        except InputError as error:
            pipe.send("ran out of memory" if isinstance(error.__cause__, MemoryError) else None)
        except BaseException as error:
            places = [frame for frame in traceback.extract_tb(error.__traceback__) if "/sscn/" in frame.filename]
            pipe.send(f"{error!r:.100} at {Path(places[-1].filename).name}:{places[-1].lineno}")


def faults_of(read, good, path):
    seed, fork = 0, multiprocessing.get_context("fork")
    while seed < ROUNDS:
        ours, theirs = fork.Pipe(duplex=False)
        (child := fork.Process(target=feed, args=(read, good, path, seed, theirs))).start()
        theirs.close()
        is_alive = True
        while seed < ROUNDS and is_alive:
            try:
                fault = ours.recv() if (is_alive := ours.poll(SECONDS)) else f"took over {SECONDS} s"
            except EOFError:
                is_alive, fault = False, "ended the process"
            if fault:
                yield seed, fault
            seed += 1
        child.kill()


def main():
    torch.set_num_threads(1)  # its pool would not survive a fork
    warnings.filterwarnings("ignore", module="PIL")  # as the command line does
    count = 0
    with tempfile.TemporaryDirectory() as folder:
        readers = write_good_files(Path(folder))
        names = sorted(name for name in readers if os.environ.get("ONLY", "") in name)
        for name in names:
            good = Path(folder, name).read_bytes()
            for seed, fault in faults_of(readers[name], good, Path(folder, f"changed-{name}")):
                count += 1
                print(f"{name}, seed {seed}: {fault}", flush=True)
    print(f"{count} faults in {ROUNDS} mutations of each of {len(names)} files")
    sys.exit(bool(count))


if __name__ == "__main__":
    main()
