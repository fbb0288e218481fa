"""`sscn data`. The data layer is imported inside the commands, to keep `--help` quick."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sscn.cli.output import AsJson, print_json, print_table, progress_bar

if TYPE_CHECKING:
    from sscn.data.dataset import Dataset, Split

app = typer.Typer(help="Download, add, list and remove data sets.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(metavar="NAME", help="See `sscn data list`.")]

_PARTIAL = "* only a part of the official split: scores on it cannot be compared with published ones"


def _of_scans(text: str, metavar: str | None = None) -> Any:
    return typer.Option(help=text, metavar=metavar, rich_help_panel="For your own scans")


@app.command()
def add(
    name: Annotated[str, typer.Argument(metavar="NAME", help="shapenet, nyuv2, or a name for your own scans.")],
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A folder. For the first two also a zip or the .mat.")],
    label_field: Annotated[
        str | None, _of_scans("A field, or a column's number. Default: a .labels file, or a field such as label.")
    ] = None,
    classes: Annotated[str | None, _of_scans("Names, as in 2=ground,6=building or floor,wall; or a file.")] = None,
    ignore: Annotated[list[str] | None, _of_scans("Labels that count as unlabelled, as in 0,7.", "LABELS")] = None,
    up: Annotated[str, _of_scans("The vertical axis: x, y, z, -x, -y or -z.")] = "z",
    units: Annotated[str | None, _of_scans("m, cm, mm, in, ft or us-ft. Default: what a file says, or m.")] = None,
    split: Annotated[
        str | None, _of_scans("Shares of the files. Default: train, val and test subfolders, or 80,10,10.", "SHARES")
    ] = None,
    seed: Annotated[int, _of_scans("For the split.")] = 0,
    columns: Annotated[str | None, _of_scans("A table's columns, such as x,y,z,r,g,b,label.", "NAMES")] = None,
) -> None:
    """Parse a data set once, into a store that opens at once. Replaces an earlier copy."""
    from sscn.data.catalog import add_dataset
    from sscn.data.own.options import ImportOptions

    options = ImportOptions(
        label_field=label_field,
        classes=classes,
        ignore=",".join(ignore or ()) or None,
        up=up,
        units=units,
        split=split,
        seed=seed,
        columns=columns,
    )
    with progress_bar() as report:
        dataset = add_dataset(name, path, lambda *done: report("Reading", *done), options)
    _print_added(dataset)
    if dataset.survey:
        _print_report(dataset)
        typer.echo(f"\nNext: `sscn cost quick-scans --set dataset={dataset.name}`, then `sscn train` with the same.")


@app.command()
def download(
    name: Annotated[str, typer.Argument(metavar="NAME", help="shapenet or nyuv2.")],
    again: Annotated[bool, typer.Option("--again", help="Replace a whole copy that has been added already.")] = False,
) -> None:
    """Download a data set, check it and add it. If that is interrupted, the same command resumes it."""
    from sscn.data.catalog import whole_copy
    from sscn.data.official import download_dataset, official

    wanted = official(name)
    if not again and (present := whole_copy(wanted.name)):
        typer.echo(f"{present.title} has been added already. --again replaces it with the download.")
        return
    typer.echo(f"{wanted.title}: {wanted.sizes}\n{wanted.terms}", err=True)
    with progress_bar() as report:
        dataset = download_dataset(wanted.name, report)
    _print_added(dataset)


@app.command("list")
def list_datasets(as_json: AsJson = False) -> None:
    """Show the data sets that are ready, and how to get the others."""
    from sscn.data.catalog import available_datasets, unavailable_datasets
    from sscn.data.dataset import SPLITS

    datasets = available_datasets()
    if as_json:
        print_json([_describe(dataset) for dataset in datasets])
    else:
        rows = [(one.name, one.title, one.kind, *(_size(one.splits.get(key)) for key in SPLITS)) for one in datasets]
        print_table(("name", "title", "kind", *SPLITS), rows, left=3)
        _explain_partial(datasets)
    for reason in unavailable_datasets().values():
        typer.echo(reason, err=as_json)


@app.command()
def show(name: Name, as_json: AsJson = False) -> None:
    """Show a data set's splits and, for your own scans, the report on class balance, extent and density."""
    from sscn.data.catalog import open_dataset

    dataset = open_dataset(name)
    if as_json:
        survey = dataset.survey.model_dump() if dataset.survey else {}
        print_json(_describe(dataset) | {"taxonomy": dataset.taxonomy.model_dump()} | survey)
        return
    typer.echo(f"{dataset.title}: {_sizes(dataset)}; {len(dataset.taxonomy.classes)} classes")
    _explain_partial([dataset])
    _print_report(dataset)


@app.command()
def remove(name: Name, yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False) -> None:
    """Delete a data set's store. The files that it was made from, and the runs trained on it, stay."""
    from sscn.data.catalog import remove_dataset, store_folder, stored_name

    name = stored_name(name)
    if not yes:
        typer.confirm(f"Delete {store_folder(name)}?", abort=True, err=True)
    remove_dataset(name)
    typer.echo(f"Removed {name}.")


def _print_added(dataset: "Dataset") -> None:
    from sscn.data.catalog import store_folder

    typer.echo(f"Added {dataset.title} to {store_folder(dataset.name)}: {_sizes(dataset)}")
    _explain_partial([dataset])


def _print_report(dataset: "Dataset") -> None:
    from sscn.data.own.report import report_on

    if dataset.survey:
        report = report_on(dataset.survey, dataset.taxonomy)
        typer.echo("\n".join(report.facts))
        for table in (report.classes, report.scans):
            typer.echo()
            print_table(*table)
        typer.echo("".join(f"\n{note}" for note in report.notes), nl=bool(report.notes))


def _sizes(dataset: "Dataset") -> str:
    return ", ".join(f"{_size(split)} {key}" for key, split in dataset.splits.items())


def _size(split: "Split | None") -> str:
    return "none" if split is None else f"{len(split):,}" + ("" if split.complete else "*")


def _explain_partial(datasets: list["Dataset"]) -> None:
    if not all(split.complete for dataset in datasets for split in dataset.splits.values()):
        typer.echo(_PARTIAL)


def _describe(dataset: "Dataset") -> dict[str, object]:
    return {
        "name": dataset.name,
        "title": dataset.title,
        "kind": dataset.kind,
        "generated": dataset.generated,
        "classes": len(dataset.taxonomy.classes),
        "fingerprint": dataset.fingerprint,
        "splits": {key: {"samples": len(split), "complete": split.complete} for key, split in dataset.splits.items()},
    }
