"""`sscn info` and `sscn predict`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sscn.cli.output import AsJson, print_json, print_table, progress_bar
from sscn.errors import InputError

if TYPE_CHECKING:
    from sscn.data.formats import ReadOptions
    from sscn.data.sample import Intrinsics

_READING, _WRITING = "Reading", "Writing"

Depth = Annotated[Path | None, typer.Option(help="The image's depth map.", rich_help_panel=_READING)]
Camera = Annotated[
    str | None,
    typer.Option(metavar="FX,FY,CX,CY", help="In the image's pixels. Default: NYU's.", rich_help_panel=_READING),
]
Units = Annotated[
    str | None,
    typer.Option(help="m, cm, mm, in, ft, us-ft, or one unit's length in metres.", rich_help_panel=_READING),
]
ColumnNames = Annotated[
    str | None,
    typer.Option(
        metavar="NAMES", help="A table's or array's columns, such as id,x,y,z,r,g,b.", rich_help_panel=_READING
    ),
]
MeshPoints = Annotated[
    int | None,
    typer.Option(help="Points to draw on a mesh. Default: 100,000, or more for a scene.", rich_help_panel=_READING),
]
Seed = Annotated[int, typer.Option(help="For the points drawn on a mesh.", rich_help_panel=_READING)]


def _flag(name: str, text: str) -> Any:
    return typer.Option(name, help=text, rich_help_panel=_WRITING)


def info(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A cloud, a mesh, or an image with --depth.")],
    depth: Depth = None,
    intrinsics: Camera = None,
    units: Units = None,
    columns: ColumnNames = None,
    mesh_points: MeshPoints = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Show what a file holds, as `sscn predict` would read it."""
    from sscn.data.formats.batch import read_any

    about = read_any(file, depth, _options(units, columns, mesh_points, seed), _camera(intrinsics)).describe()
    if as_json:
        print_json(about)
        return
    size = {"mesh": " of {faces:,} triangles", "frame": " of {width} x {height} pixels"}.get(about["kind"], "")
    typer.echo(f"{file}: a {about['kind']}{size.format(**about)}, {_counted(about)}\n")
    extents = zip("xyz", about["min"], about["max"], strict=True)
    print_table(
        ("axis", "min", "max", "size"),
        ((axis, f"{low:.13g}", f"{high:.13g}", f"{high - low:.6g}") for axis, low, high in extents),
    )
    typer.echo(f"\nUnits: {about['units'] or 'not stated'}. Up: {about['up'] or 'not stated'}.")
    typer.echo(f"Colours: {'yes' if about['colors'] else 'no'}. Other fields: {', '.join(about['fields']) or 'none'}.")
    for note in about["notes"]:
        typer.echo(note)


def predict(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A shipped model, a run, or a checkpoint's path.")],
    source: Annotated[Path, typer.Argument(metavar="INPUT", help="A cloud, a mesh, an image, or a folder of them.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A .csv, .ply, .npz, .las, .laz or .png; or a folder.")
    ],
    category: Annotated[str | None, typer.Option(help="A shape's, such as chair. Default: the likeliest.")] = None,
    views: Annotated[int | None, typer.Option(help="Default: the model's own.")] = None,
    up: Annotated[str | None, typer.Option(help="The vertical axis: x, y, z, -x, -y or -z. Default: found.")] = None,
    depth: Depth = None,
    intrinsics: Camera = None,
    units: Units = None,
    columns: ColumnNames = None,
    mesh_points: MeshPoints = None,
    seed: Seed = 0,
    kind: Annotated[str | None, _flag("--format", "In a folder. Default: csv; LAS stays LAS.")] = None,
    all_columns: Annotated[bool, _flag("--all-columns", "CSV: add class names, confidence and the input's.")] = False,
    paint: Annotated[bool, _flag("--paint", "PLY, LAS, PNG: colour by class.")] = False,
    sampled: Annotated[bool, _flag("--sampled", "PLY: a mesh's sampled points, not its faces.")] = False,
    overwrite: Annotated[bool, _flag("--overwrite", "Replace an output that exists.")] = False,
    as_json: AsJson = False,
) -> None:
    """Label a file, or every file in a folder. Each point keeps its place and coordinates; invalid ones get -1."""
    from sscn.data.formats import Labelled, check_output
    from sscn.data.formats.batch import Task, plan, read_any

    options, camera = _options(units, columns, mesh_points, seed), _camera(intrinsics)
    tasks, many = plan(source, depth, output, kind), source.is_dir()
    if not many:  # before the seconds that torch takes to load
        check_output(tasks[0].output, overwrite)
        scans = [read_any(source, depth, options, camera)]

    from sscn.figures.palette import paint_for
    from sscn.inference.scans import check_request, label_scan, with_enough_points
    from sscn.inference.segmenter import load

    segmenter = load(model)
    check_request(segmenter.card, category, views, up)

    def run(task: Task) -> dict[str, Any]:
        check_output(task.output, overwrite)
        scan = read_any(task.source, task.depth, options, camera) if many else scans.pop()
        scan = scan if mesh_points else with_enough_points(segmenter.card, scan, seed)
        found = label_scan(segmenter, scan, category=category, views=views, up=up)
        labelled = Labelled(
            scan,
            found.labels,
            segmenter.card.taxonomy,
            found.confidence,
            paint=paint_for(task.output.suffix, scan.colors is not None, paint),
            all_columns=all_columns,
            per_face=not sampled,
        )
        labelled.save(task.output, overwrite)
        result = {"output": str(task.output), "category": found.category, "up": found.up}
        return scan.describe() | result | {"rotation": found.rotation.tolist(), "classes": labelled.counts()}

    reports = []
    with progress_bar() as progress:
        for done, task in enumerate(tasks):
            progress("Labelling", done, len(tasks))
            try:
                reports.append({"input": str(task.source)} | run(task))
            except InputError as error:
                if not many:
                    raise
                reports.append({"input": str(task.source), "error": str(error)})
    if as_json:
        print_json(reports if many else reports[0])
    else:
        _print_reports(reports, with_classes=not many)
    if errors := [report["error"] for report in reports if "error" in report]:
        raise InputError("\n  ".join([f"{len(errors)} of {len(tasks)} files were not labelled:", *errors]))


def _options(units: str | None, columns: str | None, mesh_points: int | None, seed: int) -> "ReadOptions":
    from sscn.data.formats.scan import MESH_POINTS, ReadOptions

    names = tuple(columns.split(",")) if columns else None
    count = MESH_POINTS if mesh_points is None else mesh_points
    return ReadOptions(units=units, columns=names, mesh_points=count, seed=seed)


def _camera(text: str | None) -> "Intrinsics | None":
    from sscn.data.sample import Intrinsics

    if text is None:
        return None
    try:
        fx, fy, cx, cy = map(float, text.replace(",", " ").split())
    except ValueError:
        raise InputError(f"--intrinsics takes four numbers, as in 525,525,319.5,239.5; not {text!r}.") from None
    return Intrinsics(fx, fy, cx, cy)


def _counted(about: dict[str, Any]) -> str:
    drawn = " drawn on it" if about["kind"] == "mesh" else ""
    return f"{about['points']:,} points{drawn}" + (f" and {about['dropped']:,} invalid" if about["dropped"] else "")


def _print_reports(reports: list[dict[str, Any]], with_classes: bool) -> None:
    for report in (report for report in reports if "error" not in report):
        facts = [_counted(report) + (" (label -1)" if report["dropped"] else "")]
        facts += [f"{key} {report[key]}" for key in ("category", "up") if report[key]]
        typer.echo(f"{report['input']} -> {report['output']}: {', '.join(facts)}")
        for note in report["notes"]:
            typer.echo(f"  {note}")
        if with_classes:
            typer.echo()
            print_table(
                ("class", "label", "points", "%"),
                (
                    (row["name"], row["label"], f"{row['points']:,}", f"{100 * row['points'] / report['points']:.1f}")
                    for row in report["classes"]
                ),
            )
