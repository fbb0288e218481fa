"""Jobs at their usual size and at ten times that, on generated data. Time and memory may grow tenfold, and no more."""

import os
import random
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import psutil
import trimesh
from PIL import Image
from playwright.sync_api import sync_playwright

from sscn.data.catalog import open_dataset, store_folder
from sscn.data.generated.datasets import CATEGORIES
from sscn.data.sample import Sample
from sscn.data.source import Source
from sscn.data.store_writer import changing, write_store
from sscn.data.taxonomy import SHAPENET
from sscn.home import runs_folder
from tests.browser.actions import SETTLED
from tests.browser.conftest import launch_chromium, running
from tests.compare.made_up import finished_run
from tests.data.town import town, write_las

TIMES, SLACK = 10, 1.3
SSCN = Path(sys.executable).with_name("sscn")
# In a small process of its own, since a child's peak memory starts from its parent's.
USAGE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""


def command(line):
    """Its processor seconds and peak bytes."""
    seconds, kilobytes = subprocess.check_output([sys.executable, "-c", USAGE, SSCN, *line.split()]).split()
    return float(seconds), int(kilobytes) * 1024


def pages(*addresses):
    """For each, the server's processor seconds to show it a second time, and its bytes then."""
    with (
        sync_playwright() as playwright,
        running([SSCN, "--no-browser"], "--port", log=Path("log"), cwd=".", env={}) as server,
    ):
        page, process = launch_chromium(playwright).new_page(), psutil.Process(server.process.pid)
        page.set_default_timeout(120_000)
        for address in addresses:
            for _ in range(2):
                before = sum(process.cpu_times()[:2])
                page.goto(f"{server.url}/{address}")
                page.locator("[aria-busy=false], .js-plotly-plot, .st-key-gallery").first.wait_for()
                time.sleep(0.5)
                page.locator(SETTLED).wait_for()
            assert not page.locator("[data-testid=stAlert], [data-testid=stException]").all_inner_texts()
            yield f"page {address}", (sum(process.cpu_times()[:2]) - before, process.memory_info().rss)


def points(times):
    np.savetxt("shape.xyz", trimesh.creation.cylinder(1, 3).sample(100_000 * times), "%.5f")
    yield "predict, a shape of 100,000 points", command("predict shapenet-best shape.xyz -o shape.ply")

    frame = open_dataset("generated-rooms").split("val")[0]
    size = [round(side * times**0.5) for side in (640, 480)]
    Image.fromarray(frame.colors.reshape(*frame.depth.shape, 3)).resize(size).save("rgb.jpg")
    Image.fromarray((frame.depth * 1000).astype(np.uint16)).resize(size, Image.Resampling.NEAREST).save("depth.png")
    yield "predict, a frame of 640 x 480", command("predict nyuv2-best rgb.jpg --depth depth.png -o frame.png")

    rooms = np.concatenate([frame.points + np.array([8 * room, 0, 0]) for room in range(times)])
    trimesh.PointCloud(rooms, np.tile(frame.colors, (times, 1))).export("rooms.ply")
    yield "predict, a scan of one room", command("predict nyuv2-best rooms.ply -o rooms.las --up y --units m")


def samples(times):
    for seed in range(100 * times):
        write_las(Path(f"scans/{seed}.las"), *town(seed, side=20))
    yield "data add, 100 scans", command("data add town scans")

    shapes = {shape.category: shape.subset(slice(64)) for shape in open_dataset("generated-shapes").split("val")}

    def shape(number):
        like = shapes[CATEGORIES[number % len(CATEGORIES)]]
        return Sample(name=f"{number:040}", cloud=like.points, labels=like.labels, category=like.category)

    sizes = {"train": 12_000 * times, "val": 2_000 * times, "test": 3_000 * times}
    readers = {split: [partial(shape, number) for number in range(size)] for split, size in sizes.items()}
    with changing(folder := store_folder("shapenet")):
        source = Source(title="Generated", taxonomy=SHAPENET, kind="shapes", readers=readers, complete=())
        write_store(folder, source, lambda *_: None)
    yield (
        "train and score, 17,000 small shapes",
        command("train quick -s training.epochs=0.01 -s model.widths=8 --name one"),
    )
    yield from pages(
        "data?split=train", "data?split=train&show=Gallery", "data?data=town", "predict?model=one&look=Worst+samples"
    )


def runs(times):
    draw = random.Random(0)
    for number in range(50 * times):
        settings = {"model.family": draw.choice(["ssc-fcn", "ssc-unet", "dense-3d"]), "model.widths": [4 + number]}
        finished_run(runs_folder() / f"run-{number}", draw.uniform(55, 75), 10 ** draw.uniform(6.5, 9), settings)
    yield "runs, 50 of them", command("runs")
    yield from pages("compare", "compare?tab=Two+runs", "predict")


def measured(jobs, times):
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SSCN_HOME"] = str(Path(folder, "home"))
        os.chdir(folder)
        return dict(jobs(times))


def main():
    faults = 0
    print(f"| Job, at its usual size | Seconds | {TIMES} times | MB | {TIMES} times |")
    print("| --- | ---: | ---: | ---: | ---: |")
    for jobs in (points, samples, runs):
        if os.environ.get("ONLY", "") in jobs.__name__:
            usual, large = measured(jobs, 1), measured(jobs, TIMES)
            for name, (seconds, memory) in usual.items():
                more_seconds, more_memory = large[name]
                faults += (fault := max(more_seconds / seconds, more_memory / memory) > TIMES * SLACK)
                figures = f"{seconds:.2f} | {more_seconds:.2f} | {memory / 1e6:,.0f} | {more_memory / 1e6:,.0f}"
                print(f"| {name} | {figures} |" + " grows too fast" * fault, flush=True)
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
