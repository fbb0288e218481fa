import numpy as np
import pytest

from sscn.data.formats import ReadOptions, read_scan, tables
from sscn.errors import InputError

POINTS = [[665187.522077, 5648349.895035, -241.5], [1.25, 2.5, 3.75], [4.5, 5.5, 6.5], [0.5, 7.0, 8.0]]
PLAIN = "".join(f"{x} {y} {z}\n" for x, y, z in POINTS)
CSV = PLAIN.replace(" ", ",")
GERMAN = PLAIN.replace(" ", ";").replace(".", ",")


def rows(form):
    return "".join(form.format(x=x, y=y, z=z, n=n) + "\n" for n, (x, y, z) in enumerate(POINTS, 1))


SAME = {
    "plain": PLAIN,
    "aligned": rows("  {x:18} \t{y:18} {z:9} "),
    "no last line end": PLAIN.strip(),
    "comma and space": PLAIN.replace(" ", ", "),
    "tabs": PLAIN.replace(" ", "\t"),
    "bars": PLAIN.replace(" ", "|"),
    "decimal commas": GERMAN,
    "decimal commas and spaces": PLAIN.replace(".", ","),
    "quoted decimal commas": rows('"{x}","{y}","{z}"').replace(".", ","),
    "grouped digits": rows('"{x:,}","{y:,}",{z}'),
    "typographic minus": CSV.replace("-", "−"),
    "excel": ("\ufeffsep=;\nX;Y;Z;\n" + GERMAN.replace("\n", ";\n") + ";;;\n;;;\n").replace("\n", "\r\n"),
    "old mac": PLAIN.replace("\n", "\r"),
    "utf-16": ("x\ty\tz\n" + PLAIN.replace(" ", "\t")).encode("utf-16"),
    "latin-1 title": ("Straße 12, Höhe\n\n" + CSV).encode("cp1252"),
    "title with numbers": "Scan of site 12 on 2024 01 02\n" + PLAIN,
    "comments": "# 1 2 3\n" + PLAIN.replace("\n", "\n\n// 4 5 6 7\n", 1).replace("8.0", "8.0 # last"),
    "count": "4\n" + PLAIN,
    "two counts": "1\n" + PLAIN.replace("\n", "\n3\n", 1),
    "any order": "Z,Note,X,y\n" + rows("{z},a b,{x},{y}"),
    "header as comment": "//Z,Y,X\n" + rows("{z} {y} {x}"),
    "row of units": "z,y,x\nm,m,m\n" + rows("{z},{y},{x}"),
    "units with spaces": "Z (m) X (m) Y (m)\n" + rows("{z} {x} {y}"),
    "survey names": "Point,Northing,Easting,Elevation\n" + rows("{n},{y},{x},{z}"),
    "repeated header": "x,y,z\n" + CSV.replace("\n", "\nx,y,z\n", 1),
    "pandas index": ",x,y,z\n" + rows("{n},{x},{y},{z}"),
    "pandas numbers": "0,1,2\n" + CSV,
    "numbered points": rows("{n} {x} {y} {z}"),
    "named points": rows("P{n},{x},{y},{z}"),
    "one cell a row": rows('"{x},{y},{z}"'),
    "trailing comma": rows("{x} {y} {z},"),
}


@pytest.mark.parametrize("name", SAME)
def test_a_table_reads_the_same_however_it_was_saved(write, name):
    assert read_scan(write("scan.CSV", SAME[name])).points.tolist() == POINTS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("x,y,z\n", "no points"),
        ("1 2\n3 4\n", "no points"),
        ("1.5 oops 3.5\n" + PLAIN, "line 1 has 'oops'"),
        ("# title\nx,y,z\n" + CSV + "\nTotal,1,2\n", "line 8 has 'Total'"),
        (PLAIN + "1,5 2,5 3,5\n", "line 5 has '1,5'"),
        (PLAIN + "1.5 2.", "truncated: line 5"),
        (rows("{x},{y},{z},7,8,9") + "1.5,2.5,3.5,7", "truncated: line 5"),
        (PLAIN + "1.5 2.5\n" + PLAIN, "line 5 has 2 columns"),
        (CSV + "1,5,2,5,3,5\n", "line 5 has 6 columns"),
        ("1,5,2,5,3,5\n" + CSV, "line 1 has 6 columns"),
        ("x,y,z\n" + CSV.replace(".", ","), "header names 3 columns"),
        ('"1,234","2,345","3,456"\n', "decimals or thousands"),
        ("9\n" + PLAIN, "promises 9 points and holds 4"),
        ("a,b,c,d\n" + rows("{n},{x},{y},{z}"), "--columns"),
        ("x,y,z,X\n" + rows("{n},{x},{y},{z}"), "two columns are named x"),
        ("Latitude,Longitude,Height\n" + CSV, "project the points"),
        ("nan nan nan\n", "invalid"),
        (b"\x01\x02\0\0\0\x07" * 9, "binary"),
    ],
)
def test_a_faulty_table_is_refused_with_the_cause(write, content, cause):
    with pytest.raises(InputError, match=rf"scan\.txt: .*{cause}"):
        read_scan(write("scan.txt", content))


@pytest.mark.parametrize("hole", ["nan,nan,nan", ",,", "1,inf,2", "#N/A,1,2", "1,2,3.4e38", "1,,2"])
def test_holes_keep_their_rows(write, hole):
    scan = read_scan(write("scan.csv", f"x,y,z\n{hole}\n{CSV}{hole}\n"))
    assert scan.valid.tolist() == [False, True, True, True, True, False]
    assert scan.dropped == 2 and scan.points[1:5].tolist() == POINTS


def test_many_points_at_the_origin_are_holes_and_one_is_not(write):
    assert read_scan(write("scan.xyz", PLAIN + "0 0 0\n" * 20)).dropped == 20
    assert read_scan(write("scan.xyz", PLAIN + "0 0 0\n")).dropped == 0


def test_other_columns_become_fields_across_chunks(write, monkeypatch):
    monkeypatch.setattr(tables, "_CHUNK_ROWS", 2)
    text = "X [mm],Y [mm],Z [mm],Class,Scalar_Intensity\n1,2,3,7,1\n2,2,3,7,2\n3,2,3,None,3\n4,2,3,tree top,4.5\n"
    scan = read_scan(write("scan.csv", text))
    assert {name: values.tolist() for name, values in scan.fields.items()} == {
        "class": ["7", "7", "None", "tree top"],
        "intensity": [1, 2, 3, 4.5],
    }
    assert scan.units == "mm" and scan.sample().points[0].tolist() == pytest.approx([0.001, 0.002, 0.003])


def test_unnamed_colours_are_told_from_normals_labels_and_intensity(tmp_path, survey, colors):
    def read(*columns, options=None):
        np.savetxt(tmp_path / "scan.txt", np.column_stack([survey, *columns]))
        return read_scan(tmp_path / "scan.txt", ReadOptions(columns=options))

    labels, normals = np.arange(40) % 3, (colors + 1.0) / np.linalg.norm(colors + 1.0, axis=1, keepdims=True)
    for stored in (colors, colors / 255, colors * 257.0):
        scan = read(stored, labels)
        assert np.array_equal(scan.colors, colors) and list(scan.fields) == ["column 7"]
    assert read(normals).colors is None
    assert np.array_equal(read(-normals, colors).colors, colors)
    greys = colors[:, :1] // 2 + colors // 8
    assert np.array_equal(read(colors[::-1, 0], greys).colors, greys)
    assert np.array_equal(read(colors, options=("x", "y", "z", "b", "g", "r")).colors, colors[:, ::-1])
