import io
from dataclasses import replace

import laspy
import numpy as np
import pandas
import pytest
import trimesh

from sscn.data.formats import Labelled, ReadOptions, read_scan
from sscn.data.taxonomy import Taxonomy
from sscn.errors import InputError

CLASSES = Taxonomy(classes=("wall", "@floor"))


@pytest.fixture
def labelled(write, survey, colors):
    table = pandas.DataFrame(np.column_stack([survey, colors]), columns=list("xyzrgb"))
    table = table.assign(label=7, intensity=np.arange(40), note="=1+1")
    table.loc[2, "y"] = np.nan
    scan = read_scan(write("scan.csv", table.to_csv(index=False)))
    return Labelled(scan, np.where(scan.valid, np.arange(40) % 2, -1), CLASSES, np.full(40, 0.5))


@pytest.mark.parametrize("suffix", [".csv", ".ply", ".npz", ".las", ".LAZ"])
def test_every_format_keeps_order_precision_holes_and_fields(tmp_path, labelled, suffix):
    replace(labelled, all_columns=True).save(tmp_path / f"out{suffix}")
    back = read_scan(tmp_path / f"out{suffix}")
    tolerance = 1e-8 if "la" in suffix.lower() else 0
    np.testing.assert_allclose(back.points, labelled.scan.points, rtol=0, atol=tolerance)
    assert np.array_equal(back.fields["labels" if suffix == ".npz" else "label"], labelled.labels)
    assert np.array_equal(back.colors, labelled.scan.colors) and back.dropped == 1
    assert set(back.fields["input_label"]) == {7} and back.fields["intensity"].tolist() == list(range(40))


@pytest.mark.parametrize("suffix", [".csv", ".ply", ".npz", ".las"])
def test_a_users_own_codes_are_written_and_not_the_places_of_the_classes(tmp_path, labelled, suffix):
    coded = replace(labelled, taxonomy=Taxonomy(classes=CLASSES.classes, codes=(2, 300)))
    coded.save(tmp_path / f"out{suffix}")
    labels = read_scan(tmp_path / f"out{suffix}").fields["labels" if suffix == ".npz" else "label"]
    assert labels[:4].tolist() == [2, 300, -1, 300]
    assert [(row["label"], row["name"]) for row in coded.counts()] == [(300, "@floor"), (2, "wall")]


def test_a_csv_has_four_columns_and_no_formula(labelled, survey):
    lines = labelled.to_bytes(".csv").decode().splitlines()
    assert lines[0] == "x,y,z,label" and lines[3] == f"{survey[2, 0]},nan,{survey[2, 2]},-1"
    table = pandas.read_csv(io.BytesIO(replace(labelled, all_columns=True).to_bytes(".csv")))
    assert table.loc[1, ["class", "note"]].tolist() == ["'@floor", "'=1+1"]


def test_las_in_gives_las_out_bit_for_bit(tmp_path, survey):
    first = laspy.create(point_format=3, file_version="1.2")
    first.header.scales, first.header.offsets = np.array([0.01, 0.01, 0.001]), np.array([6e5, 5e6, 0])
    first.x, first.y, first.z = survey.T
    first.add_extra_dim(laspy.ExtraBytesParams("label", "u1"))
    first.gps_time = first.red = first.label = np.arange(40)
    first.vlrs.append(laspy.VLR("someone", 1, record_data=b"kept"))
    first.write(path := tmp_path / "in.las")
    path.write_bytes(path.read_bytes().replace(b"laspy", "Süd ".encode()))
    labelled = Labelled(read_scan(tmp_path / "in.las"), np.arange(40) - 1, Taxonomy(classes=("any",) * 39))
    content = labelled.to_bytes(".las")
    second = laspy.read(io.BytesIO(content))
    assert second.header.scales.tolist() == [0.01, 0.01, 0.001] and second.header.offsets.tolist() == [6e5, 5e6, 0]
    for name in first.point_format.standard_dimension_names:
        assert np.array_equal(first[name], second[name])
    assert second.label.tolist() == list(range(-1, 39)) and second.input_label.tolist() == list(range(40))
    assert second.vlrs.get_by_id("someone")[0].record_data == b"kept" and labelled.to_bytes(".las") == content


@pytest.mark.parametrize("count", [30, 3000])
def test_a_mesh_gets_a_label_on_every_face(write, count):
    ball = trimesh.creation.icosphere(2)
    scan = read_scan(write("ball.stl", ball.export(file_type="stl")), ReadOptions(mesh_points=count))
    labelled = Labelled(scan, (scan.points[:, 2] > 0).astype(int), CLASSES)
    back = read_scan(write("out.ply", labelled.to_bytes(".ply"))).mesh
    heights, labels = ball.triangles_center[:, 2], back.face_fields["label"]
    assert np.allclose(back.vertices[back.faces], ball.triangles, atol=1e-6) and set(labels) == {0, 1}
    assert np.array_equal(labels[np.abs(heights) > 0.6], heights[np.abs(heights) > 0.6] > 0)
    assert len(read_scan(write("points.ply", replace(labelled, per_face=False).to_bytes(".ply")))) == count


def test_a_file_is_replaced_only_when_asked_and_only_by_a_whole_one(tmp_path, write, labelled):
    path = write("out/labels.png", "mine")
    with pytest.raises(InputError, match="exists already"):
        labelled.save(path)
    with pytest.raises(InputError, match="no RGB-D frame"):
        labelled.save(path, overwrite=True)
    assert list(path.parent.iterdir()) == [path] and path.read_text() == "mine"
    labelled.save(write("out/labels.csv", "mine"), overwrite=True)
    assert (tmp_path / "out/labels.csv").read_bytes() == labelled.to_bytes(".csv")
