"""`sscn info` and `sscn predict`, through the real entry point."""

import json
import sys
from dataclasses import replace

import numpy as np
import pandas
import pytest
import trimesh
from PIL import Image

import sscn
from sscn.cli.main import main
from sscn.data.catalog import open_dataset
from sscn.data.formats import Scan, read_scan
from sscn.errors import InputError
from sscn.inference import scans, tiles
from sscn.inference.levelling import levelling


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(line):
        monkeypatch.setattr(sys, "argv", ["sscn", *line.split()])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, capsys.readouterr().out

    return run


@pytest.fixture(scope="module")
def rooms():
    return sscn.load("nyuv2-best")


@pytest.fixture(scope="module")
def frame():
    return open_dataset("generated-rooms").split("val")[0].window(slice(None, None, 5), slice(None, None, 5))


@pytest.fixture(scope="module")
def room(frame):
    return Scan(name="room.ply", points=(frame.points @ levelling(frame).T).astype(float), colors=frame.colors)


def test_info(run, write):
    write("scan.xyz", "665187.522077 2 3\nnan nan nan\n665100.5 -2 4\n")
    about = json.loads(run("info scan.xyz --json")[1])
    assert (about["points"], about["dropped"]) == (2, 1)
    assert (about["min"], about["max"]) == ([665100.5, -2, 3], [665187.522077, 2, 4])
    assert "2 points and 1 invalid" in run("info scan.xyz")[1]
    assert "missing" in run("info other.xyz")[0]


def test_a_file_gets_the_labels_of_its_array(run):
    points = np.random.default_rng(0).random((200, 3)) + np.array([665187, 5648349, 241])
    points[5] = np.nan
    np.save("shape.npy", points)
    line = "predict shapenet-best shape.npy -o out.csv --category Chair --up z --views 2"
    code, out = run(line)
    assert code == 0 and "199 points and 1 invalid (label -1), category chair, up z" in out
    table = pandas.read_csv("out.csv")
    assert np.allclose(table[["x", "y", "z"]], points, rtol=0, atol=1e-9, equal_nan=True)
    assert np.array_equal(table["label"], sscn.load("shapenet-best").predict(points, "chair", 2, up="z"))
    assert "exists already" in run(line)[0]
    assert "never replaced" in run("predict shapenet-best out.csv -o ./out.csv --overwrite")[0]


def test_a_folder_goes_on_past_a_bad_file(run, write, tmp_path):
    for name in ("a.xyz", "a.txt", "deeper/c.xyz", "._a.xyz", "notes.md"):
        write(f"scans/{name}", "0 0 0\n1 0 0\n0 1 1\n")
    write("scans/b.ply", "ply\n")
    code, out = run("predict shapenet-best scans -o scans/out --up y --views 1 --format npz --json")
    assert "1 of 4 files" in code and "b.ply" in code and len(json.loads(out)) == 4
    written = sorted(path.name for path in tmp_path.glob("scans/out/**/*.*"))
    assert written == ["a.txt.npz", "a.xyz.npz", "c.xyz.npz"]
    assert "another folder" in run("predict shapenet-best scans -o scans")[0]
    assert run("predict shapenet-best scans -o out --category sofa")[0].count("unknown category") == 1


def test_frames_give_label_images(run, frame, tmp_path, monkeypatch):
    millimetres = (frame.depth * 1000).astype(np.uint16)
    millimetres[:9, :9] = 0
    for folder, pixels in (("rgb", frame.colors.reshape(*frame.depth.shape, 3)), ("depth", millimetres)):
        (tmp_path / folder).mkdir()
        Image.fromarray(pixels).save(f"{folder}/1.png")
    monkeypatch.setattr(scans, "_FRAME_PIXELS", 2000)  # as a photograph is
    assert run("predict nyuv2-best rgb --depth depth -o out --format png --views 1")[0] == 0
    assert np.array_equal(np.asarray(Image.open("out/1.png")) == 0, millimetres == 0)


def test_a_room_is_labelled_alike_in_any_units_and_pose(rooms, room):
    expected = scans.label_scan(rooms, room, views=1, up="y").labels
    standing = replace(room, points=room.points[:, [0, 2, 1]] * [1000, -1000, 1000], up="z")
    with pytest.raises(InputError, match="--units"):
        scans.label_scan(rooms, standing)
    found = scans.label_scan(rooms, replace(standing, units="mm"), views=1)
    assert found.up == "z" and (found.labels == expected).mean() > 0.98


def test_a_room_s_vertical_is_found_along_its_shortest_side(rooms, room):
    wide = np.concatenate([room.points, room.points * [1, 1, -1]])
    assert [scans.default_up(rooms, Scan(points=points)) for points in (wide, wide[:, [0, 2, 1]])] == ["y", "z"]


def test_a_model_of_one_s_own_scans_takes_a_file_as_it_took_those(rooms, room):
    own = replace(rooms, card=rooms.card.model_copy(update={"protocol": "custom", "up": "z", "units": "mm"}))
    standing = replace(room, points=room.points[:, [0, 2, 1]] * [1000, -1000, 1000])
    found = scans.label_scan(own, standing, views=1)
    in_metres = scans.label_scan(own, replace(standing, points=standing.points / 1000, units="m"), views=1)
    assert found.up == "z" and (found.labels == in_metres.labels).mean() > 0.98


def test_a_large_mesh_is_drawn_densely_enough_for_its_voxels(rooms, write):
    hall = read_scan(write("hall.stl", trimesh.creation.box((900, 300, 900)).export(file_type="stl")))
    voxels = 270 / rooms.card.input.voxel_size**2
    assert len(scans.with_enough_points(rooms.card, replace(hall, units="cm"), 0)) == pytest.approx(
        8 * voxels, rel=0.01
    )


def test_tiles_agree_with_one_pass(rooms, room, monkeypatch):
    points = np.concatenate([room.points, room.points + np.array([50, 0, 0]), np.full((1, 3), np.nan)])
    scene = Scan(points=points, colors=np.concatenate([room.colors, room.colors, room.colors[:1]])).sample()
    whole = rooms.infer(scene, 1).labels
    monkeypatch.setattr(tiles, "TILE_SITES", len(room))
    assert (tiles.infer_in_tiles(rooms, scene, 1, None).labels == whole).mean() > 0.99
    monkeypatch.setattr(tiles, "TILE_POINTS", len(room) // 2)
    thinned = tiles.infer_in_tiles(rooms, scene, 1, None).labels
    assert (thinned == whole).mean() > 0.9 and thinned[-1] == -1 and thinned[:-1].min() >= 0
