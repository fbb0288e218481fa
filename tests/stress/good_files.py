"""One small, sound file of each kind that sscn reads, and how to read it."""

import shutil
from functools import partial

import numpy as np
import trimesh
from PIL import Image

from sscn.data.formats import Labelled, ReadOptions, Scan, read_frame, read_scan
from sscn.data.own.classes import read_names
from sscn.data.own.folder import ScanFile
from sscn.data.own.labels import read_labels
from sscn.data.taxonomy import NYUV2
from sscn.experiments.config_reader import load_config
from sscn.inference.checkpoint import read_checkpoint
from tests.compare.made_up import FINISHED

POINTS = 60


def read_and_write(path):
    """What is read must also be fit to describe and to write."""
    scan = read_scan(path, ReadOptions(mesh_points=200))
    scan.describe()
    for suffix in (".csv", ".ply", ".npz", ".las"):
        Labelled(scan, np.where(scan.valid, 0, -1), NYUV2, all_columns=True).to_bytes(suffix)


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
    others = {"config.toml": load_config, "model.safetensors": read_checkpoint}
    return readers | others | dict.fromkeys(("classes.csv", "classes.json"), read_names)
