"""One small, sound file of each kind that sscn reads, and how to read it."""

import shutil
from functools import partial

import numpy as np
import trimesh
from PIL import Image

import sscn
from sscn.data.dataset import SPLITS
from sscn.data.formats import Labelled, ReadOptions, Scan, read_frame, read_scan
from sscn.data.nyuv2 import nyuv2_source
from sscn.data.own.classes import read_names
from sscn.data.own.folder import ScanFile
from sscn.data.own.labels import read_labels
from sscn.data.shapenet import shapenet_source
from sscn.data.store_format import encode
from sscn.data.store_reader import open_store
from sscn.data.store_writer import changing, write_store
from sscn.data.taxonomy import NYUV2
from sscn.experiments.comparison.difference import Difference
from sscn.experiments.comparison.results import points_of, results_on
from sscn.experiments.comparison.tables import results_csv
from sscn.experiments.config_reader import load_config
from sscn.experiments.describe import describe_run, run_row
from sscn.experiments.run import Run
from sscn.figures.series import in_series
from sscn.figures.tradeoff import tradeoff_chart
from tests.compare.made_up import FINISHED

POINTS = 60


def read_and_write(path):
    """What is read must also be fit to describe and to write."""
    scan = read_scan(path, ReadOptions(mesh_points=200))
    scan.describe()
    for suffix in (".csv", ".ply", ".npz", ".las"):
        Labelled(scan, np.where(scan.valid, 0, -1), NYUV2, all_columns=True).to_bytes(suffix)


def load_and_label(path):
    sscn.load(path).predict(np.random.default_rng(0).random((POINTS, 3)), views=1)


def among(folder, name, read):
    """For a file that is read with the others in its folder."""

    def read_changed(path):
        shutil.copytree(folder, copy := path.with_name(f"around-{path.name}"), dirs_exist_ok=True)
        shutil.copy(path, copy / name)
        read(copy)

    return read_changed


def show_run(folder):
    entry = Run(folder).listed()
    run_row(entry), describe_run(entry)
    for result in results_on([entry], "val")[0]:
        if points := points_of([result]):
            tradeoff_chart(in_series(points, "family")), results_csv(points, {})
        difference = Difference.between(result, result)
        difference.classes(), difference.confusion(), difference.samples()


def read_store(folder):
    for split in open_store(folder).splits.values():
        list(split)


def read_source(source_of, folder):
    for readers in source_of(folder).readers.values():
        for read in readers:
            encode(read())


def write_good_folders(folder):
    """As `write_good_files`, for the files of a run, a store and the official data sets."""
    shapes, frames, store = (folder / name for name in ("shapes", "frames", "store"))
    for number, split in enumerate(SPLITS):
        files = {
            f"train_test_split/shuffled_{split}_file_list.json": f'["shape_data/03797390/{number}"]',
            f"03797390/points/{number}.pts": "0.5 -0.25 2\n" * 9,
            f"03797390/points_label/{number}.seg": "1\n2\n1\n" * 3,
        }
        for name, text in files.items():
            (shapes / name).parent.mkdir(parents=True, exist_ok=True)
            (shapes / name).write_text(text)
    for kind, pixel in {"rgb": np.ones(3, np.uint8), "depth": np.uint16(900), "label40": np.uint8(3)}.items():
        (frames / kind).mkdir(parents=True)
        for number in (3, 19):
            Image.fromarray(np.full((480, 640, *pixel.shape), pixel)).save(frames / kind / f"{number:04}.png")
    with changing(store):
        write_store(store, shapenet_source(shapes), lambda *_: None)
    groups = [
        (FINISHED, show_run, ["run.json", "state.json", "curves.json", "scores.json", "config.toml"]),
        (store, read_store, ["samples.bin"]),
        (shapes, partial(read_source, shapenet_source), list(files)),
        (frames, partial(read_source, nyuv2_source), ["depth/0003.png", "label40/0003.png"]),
    ]
    readers = {}
    for home, read, names in groups:
        read(home)
        for name in names:
            shutil.copy(home / name, folder / (flat := f"{home.name}-{name.replace('/', '-')}"))
            readers[flat] = among(home, name, read)
    return readers


def write_good_files(folder):
    """Returns the function that reads each, by its name. It takes the path of a changed copy."""
    import open3d

    random = np.random.default_rng(0)
    points, colors = random.uniform(0, 9, (POINTS, 3)).round(3), random.integers(0, 256, (POINTS, 3), np.uint8)
    labels = np.arange(POINTS) % 3
    labelled = Labelled(Scan(points=points, colors=colors), labels, NYUV2, all_columns=True)
    for suffix in ("csv", "ply", "npz", "las", "laz"):
        labelled.save(folder / f"cloud.{suffix}")
    np.save(folder / "cloud.npy", points)
    np.column_stack([points, labels]).astype("<f4").tofile(folder / "cloud.bin")
    np.savetxt(folder / "cloud.xyz", points, "%g")
    np.savetxt(folder / "cloud.pts", np.column_stack([points, labels, colors]), "%g", header=str(POINTS), comments="")
    cloud = open3d.t.geometry.PointCloud(points.astype(np.float32))
    cloud.point.colors = colors
    text, packed = {"write_ascii": True}, {"compressed": True}
    for name, form in {"text.ply": text, "text.pcd": text, "binary.pcd": {}, "packed.pcd": packed}.items():
        open3d.t.io.write_point_cloud(str(folder / name), cloud, **form)
    ball = trimesh.creation.icosphere(1)
    for suffix in ("obj", "off", "stl", "glb", "ply"):
        ball.export(folder / f"mesh.{suffix}")
    ball.export(folder / "text-mesh.stl", "stl_ascii")
    ball.export(folder / "text-mesh.ply", encoding="ascii")
    readers = {path.name: read_and_write for path in folder.iterdir()}

    depth = random.integers(500, 4000, (6, 10), np.uint16)
    for name in ("rgb.jpg", "rgb.png"):
        Image.fromarray(colors.reshape(6, 10, 3)).save(folder / name)
        readers[name] = partial(read_frame, depth=folder / "depth.png")
    for name in ("depth.png", "depth.tif"):
        Image.fromarray(depth).save(folder / name)
        readers[name] = partial(read_frame, folder / "rgb.png")

    np.savetxt(folder / "cloud.labels", labels, "%d")
    readers["cloud.labels"] = lambda path: read_labels(ScanFile(path, "", path, None), labelled.scan, None)
    (folder / "classes.csv").write_text("code,name\n2,ground\n5,tree\n6,house\n")
    (folder / "classes.json").write_text('{"2": "ground", "5": "tree", "6": "house"}')
    (folder / "config.toml").write_text(load_config("quick-generated-rooms").to_toml())
    shutil.copy(FINISHED / "model.safetensors", folder)
    others = {"config.toml": load_config, "model.safetensors": load_and_label}
    load_and_label(folder / "model.safetensors")  # so that no child has to load the kernels
    return write_good_folders(folder) | readers | others | dict.fromkeys(("classes.csv", "classes.json"), read_names)
