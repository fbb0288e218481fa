"""Clouds, meshes and frames, in files that other libraries wrote or that are spelled out here."""

import io
import json
import struct
import sys

import laspy
import numpy as np
import pytest
import trimesh
from PIL import Image

from sscn.data.formats import ReadOptions, read_frame, read_scan
from sscn.data.sample import Intrinsics
from sscn.errors import InputError
from tests.conftest import unavailable

FEW = ReadOptions(mesh_points=2000)
BOX = trimesh.creation.box((1, 2, 4))
XYZ = "property float x\nproperty float y\nproperty float z\n"


def ply(encoding, count, rest=XYZ):
    return f"ply\nformat {encoding} 1.0\ncomment Größe\nelement vertex {count}\n{rest}end_header\n".encode("cp1252")


def pcd(encoding, count, fields="FIELDS x y z\nSIZE 4 4 4\nTYPE F F F"):
    return f"# .PCD v0.7\nVERSION 0.7\n{fields}\nWIDTH {count}\nHEIGHT 1\nPOINTS {count}\nDATA {encoding}\n".encode()


def saved(save, *arrays, **named):
    file = io.BytesIO()
    save(file, *arrays, **named)
    return file.getvalue()


def las(points, colors=None, compress=False):
    data = laspy.create(point_format=3)
    data.header.scales, data.header.offsets = np.full(3, 0.001), points.min(axis=0).round()
    data.x, data.y, data.z = points.T
    data.classification = np.arange(len(points)) % 5
    if colors is not None:
        data.red, data.green, data.blue = colors.T
    return saved(data.write, do_compress=compress)


def glb(**header):
    text = json.dumps(header).encode()
    return struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text), len(text), b"JSON") + text


@pytest.mark.parametrize("encoding", ["ascii", "binary_little_endian", "binary_big_endian"])
def test_ply_clouds(write, survey, colors, encoding):
    order = ">" if "big" in encoding else "<"
    records = np.rec.fromarrays(
        [*survey.T, *colors.T, np.arange(40)], formats=[f"{order}f8"] * 3 + ["u1"] * 3 + [f"{order}i2"]
    )
    fields = XYZ.replace("float", "double") + "".join(f"property uchar {name}\n" for name in ("red", "green", "blue"))
    body = saved(np.savetxt, records, fmt="%s") if encoding == "ascii" else records.tobytes() + b"\n"
    scan = read_scan(write("scan.ply", ply(encoding, 40, fields + "property short Label\n") + body))
    assert np.array_equal(scan.points, survey) and np.array_equal(scan.colors, colors)
    assert scan.fields["label"].tolist() == list(range(40)) and scan.name == "scan.ply"


@pytest.mark.parametrize("form", [{"write_ascii": True}, {}, {"compressed": True}])
def test_pcd_clouds_and_their_truncation(tmp_path, colors, form):
    try:
        import open3d
    except ImportError as error:
        unavailable(f"open3d did not load: {error}")

    points, path = np.arange(120, dtype=np.float32).reshape(40, 3) / 4, tmp_path / "scan.pcd"
    points[3] = np.nan
    cloud = open3d.t.geometry.PointCloud(points)
    cloud.point.colors, cloud.point.label = colors, np.arange(40, dtype=np.int32)[:, None]
    open3d.t.io.write_point_cloud(str(path), cloud, **form)
    scan = read_scan(path)
    assert np.array_equal(scan.points, points, equal_nan=True) and np.array_equal(scan.colors, colors)
    assert scan.fields["label"].tolist() == list(range(40))
    path.write_bytes(path.read_bytes()[:-60])
    with pytest.raises(InputError, match="truncated"):
        read_scan(path)


def test_only_compressed_pcd_needs_open3d(write, monkeypatch, survey):
    monkeypatch.setitem(sys.modules, "open3d", None)
    padded = "FIELDS x y z _\nSIZE 8 8 8 1\nTYPE F F F U\nCOUNT 1 1 1 8"
    scan = read_scan(write("a.pcd", pcd("binary", 40, padded) + np.column_stack([survey, np.zeros(40)]).tobytes()))
    assert np.array_equal(scan.points, survey) and not scan.fields
    with pytest.raises(InputError, match="pip install open3d"):
        read_scan(write("b.pcd", pcd("binary_compressed", 1) + struct.pack("<II", 13, 12) + bytes(13)))


@pytest.mark.parametrize(("factor", "compress"), [(1, False), (256, False), (257, True)])
def test_las_with_8_or_16_bits_of_colour(write, survey, colors, factor, compress):
    scan = read_scan(write("scan.laz" if compress else "scan.las", las(survey, colors.astype(int) * factor, compress)))
    assert np.abs(scan.points - survey).max() < 1e-8 and np.array_equal(scan.colors, colors)
    assert scan.fields["classification"][:6].tolist() == [0, 1, 2, 3, 4, 0] and scan.up == "z"


def test_las_units_come_from_its_coordinate_system(write, survey):
    data = laspy.read(io.BytesIO(las(survey)))
    system = 'PROJCS["a",GEOGCS["b",UNIT["degree",0.0174532925199433]],UNIT["US survey foot",0.304800609601219]]'
    data.vlrs.append(laspy.vlrs.known.WktCoordinateSystemVlr(system))
    scan = read_scan(write("scan.las", saved(data.write)))
    assert scan.units == "us-ft" and scan.colors is None


def test_arrays_in_their_usual_shapes(write, survey, colors):
    files = [
        ("a.npy", saved(np.save, survey)),
        ("b.npy", saved(np.save, survey.T.astype(">f8"))),
        ("c.npy", saved(np.save, survey.reshape(5, 8, 3))),
        ("d.npy", saved(np.save, np.rec.fromarrays(survey.T[::-1], names="Z,Y,X"))),
        ("e.npz", saved(np.savez, survey)),
        ("f.npz", saved(np.savez, x=survey[:, 0], y=survey[:, 1], z=survey[:, 2])),
        ("g.npz", saved(np.savez_compressed, normals=survey * 0, xyz=survey, rgb=colors / 255, name=["a", "b"] * 20)),
    ]
    for name, content in files:
        scan = read_scan(write(name, content))
        assert np.array_equal(scan.points, survey), name
    assert np.array_equal(scan.colors, colors) and scan.fields["name"][1] == "b"


@pytest.mark.parametrize("width", [4, 5])
def test_kitti_and_nuscenes(write, width):
    rows = np.random.default_rng(0).uniform([-9, -9, -2, 0, 0][:width], 1, (40, width)).astype(np.float32)
    scan = read_scan(write("scan.bin", rows.tobytes()))
    assert np.array_equal(scan.points, rows[:, :3]) and np.array_equal(scan.fields["intensity"], rows[:, 3])


@pytest.mark.parametrize("kind", ["obj", "off", "stl", "stl_ascii", "glb", "ply", "ply_ascii"])
def test_meshes_are_sampled_by_area_and_truncation_is_noticed(write, kind):
    content = BOX.export(file_type="ply", encoding="ascii") if kind == "ply_ascii" else BOX.export(file_type=kind)
    path = write(f"box.{kind[:3]}", content)
    scan = read_scan(path, FEW)
    on_side = np.isclose(np.abs(scan.points), [0.5, 1, 2])
    assert on_side.any(axis=1).all() and on_side.mean(axis=0) == pytest.approx([8 / 14, 4 / 14, 2 / 14], abs=0.04)
    assert np.array_equal(scan.bounds, BOX.bounds) and np.array_equal(read_scan(path, FEW).points, scan.points)
    assert not np.array_equal(read_scan(path, ReadOptions(mesh_points=2000, seed=1)).points, scan.points)
    with pytest.raises(InputError, match="truncated"):
        read_scan(write(path.name, content.rstrip()[: -12 if kind == "stl_ascii" else -3]))


def test_a_scene_places_its_meshes_with_their_textures(write):
    painted, scene = BOX.copy(), trimesh.Scene()
    painted.visual = trimesh.visual.TextureVisuals(np.zeros((8, 2)), image=Image.new("RGB", (2, 2), (200, 10, 10)))
    scene.add_geometry(painted, node_name="parent", transform=trimesh.transformations.translation_matrix([10, 0, 0]))
    scene.add_geometry(BOX, parent_node_name="parent", transform=np.diag([1, 3, 1, 1.0]))
    scan = read_scan(write("scene.glb", scene.export(file_type="glb")), FEW)
    assert scan.bounds.tolist() == [[9.5, -3, -2], [10.5, 3, 2]]
    assert set(map(tuple, scan.colors.tolist())) == {(200, 10, 10), (128, 128, 128)}


def test_obj_keeps_its_order_of_faces_and_counts_back_from_each_line(write):
    text = "mtllib other.mtl\nv 0 0 0\nv\t1 0 0\nv 1 1 0\nv 0 1 0\nusemtl b\nf -4/1 -3/1 -2/1 -1/1\n"
    scan = read_scan(write("a.obj", text + "v 0 0 5\nusemtl a\nf 1//1 2//1 -1//1\n"), FEW)
    assert scan.mesh.faces.tolist() == [[0, 1, 2], [0, 2, 3], [0, 1, 4]]
    assert read_scan(write("b.obj", "v 0 0 0 1 0 0.2\nv 1 2 3 0 1 0\n")).colors.tolist() == [[255, 0, 51], [0, 255, 0]]


def test_modelnet_s_glued_header_and_binary_faces_of_mixed_sizes(write):
    assert len(read_scan(write("a.off", "OFF3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n"), FEW).mesh.faces) == 1
    header = ply("binary_little_endian", 4, XYZ + "element face 2\nproperty list uchar int vertex_indices\n")
    corners = np.float32([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]).tobytes()
    faces = struct.pack("<B3iB4i", 3, 0, 1, 2, 4, 0, 1, 2, 3)
    assert read_scan(write("b.ply", header + corners + faces), FEW).mesh.areas.sum() == 1.5
    with pytest.raises(InputError, match="promises 2 faces and holds 1"):
        read_scan(write("cut.ply", header + corners + faces[:-3]))


def test_a_laz_file_cannot_ask_for_gigabytes(write, survey):
    content = las(survey, compress=True)
    (start,) = struct.unpack_from("<I", content, 96)
    (table,) = struct.unpack_from("<q", content, start)
    with pytest.raises(InputError, match="table of chunks"):
        read_scan(write("scan.laz", content[: table + 4] + b"\xff" * 4 + content[table + 8 :]))


CLOUD = np.random.default_rng(0).random((400, 3))
NPY, LAS, HUGE = saved(np.save, CLOUD), las(CLOUD), 4_000_000_000
BAD = {
    "short.ply": (ply("binary_little_endian", 9) + bytes(30), "promises 9 points and holds 2"),
    "short text.ply": (ply("ascii", 9) + b"1 2 3\n", "promises 9 points and holds 1"),
    "header.ply": (b"ply\nformat ascii 1.0\nelement ver", "no end_header"),
    "huge.ply": (ply("ascii", HUGE), "past the limit"),
    "none.ply": (ply("ascii", 0), "no points"),
    "flat.ply": (ply("ascii", 1, XYZ.replace("z", "w")) + b"1 2 3\n", "no x, y and z"),
    "huge.pcd": (pcd("binary", HUGE), "past the limit"),
    "garbled.pcd": (pcd("binary_compressed", 9) + struct.pack("<II", 40, 108) + b"\xff" * 40, "cannot be unpacked"),
    "huge.off": (f"OFF\n{HUGE} 1 0\n", "past the limit"),
    "index.off": ("OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 7\n", "index"),
    "line.obj": ("v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3\n", "no surface"),
    "huge.stl": (bytes(80) + struct.pack("<I", HUGE) + bytes(50), "truncated"),
    "short.las": (LAS[:-34], "promises 400 points and holds 399"),
    "huge.las": (LAS[:107] + struct.pack("<I", HUGE) + LAS[111:], "past the limit"),
    "records.las": (LAS[:100] + struct.pack("<I", HUGE) + LAS[104:], "truncated"),
    "short.laz": (las(CLOUD, compress=True)[:-500], "truncated"),
    "short.npy": (NPY[:-8], "truncated"),
    "huge.npy": (NPY.replace(b"(400, 3), }       ", b"(4000000000, 3), }"), "truncated"),
    "pickle.npy": (saved(np.save, np.array([{}])), "pickled"),
    "pickle.npz": (saved(np.savez, points=np.array([{}])), "pickled"),
    "depth.npy": (saved(np.save, np.ones((90, 120))), "--depth"),
    "two.npz": (saved(np.savez, a=CLOUD, b=CLOUD), "name the array"),
    "short.bin": (bytes(17), "17 bytes"),
    "text.bin": ("1.0 2.0 3.0 0.5\n" * 5, "not a KITTI scan"),
    "linked.glb": (glb(buffers=[{"uri": "other.bin", "byteLength": 9}]), "in another file"),
    "draco.glb": (glb(extensionsRequired=["KHR_draco_mesh_compression"]), "compressed"),
    "huge.glb": (glb(accessors=[{"count": HUGE}]), "past the limit"),
    "survey.ply": (LAS, "is a LAS file"),
    "page.csv": ("<!DOCTYPE html>", "is a web page"),
    "text.stl": ("1 2 3\n", "not an STL file"),
    "scan.e57": ("ASTM", "extension"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_is_named_with_the_cause(write, name, capfd):
    content, cause = BAD[name]
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        read_scan(write(name, content))
    assert capfd.readouterr().out == ""


@pytest.fixture
def frame(tmp_path):
    def read(depth, name="depth.png", **options):
        Image.new("RGB", (8, 6), (9, 8, 7)).save(tmp_path / "rgb.png")
        np.save(tmp_path / name, depth) if name.endswith("npy") else Image.fromarray(depth).save(tmp_path / name)
        return read_frame(tmp_path / "rgb.png", tmp_path / name, **options)

    return read


def test_depth_in_any_format_units_and_resolution(frame):
    metres = np.float32([[2, 2, 0, 4]] * 3)
    millimetres = (metres * 1000).astype(np.uint16)
    for scan in (
        frame(millimetres),
        frame(millimetres.repeat(4, 0).repeat(4, 1)),
        frame(millimetres * 5, units="0.0002"),
        frame(metres, "depth.tif"),
        frame(np.where(metres > 0, metres * 100, np.nan)[..., None], "depth.npy", units="cm"),
    ):
        assert scan.sample().depth.tolist() == [[2, 2, 2, 2, 0, 0, 4, 4]] * 6 and scan.dropped == 12
    assert frame(millimetres, intrinsics=Intrinsics(2, 2, 1, 1)).points[0].tolist() == [-1, 1, -2]


@pytest.mark.parametrize(
    ("depth", "cause"),
    [
        (np.full((6, 8), 200, np.uint8), "8 bits"),
        (np.full((6, 8), 2000, np.float32), "--units"),
        (np.zeros((6, 8), np.uint16), "no pixel"),
        (np.full((8, 8), 2000, np.uint16), "same view"),
    ],
)
def test_a_depth_map_that_cannot_be_right_is_refused(frame, depth, cause):
    with pytest.raises(InputError, match=cause):
        frame(depth, "depth.tif")
