"""`sscn data`. The data layer is imported inside the commands, to keep `--help` quick."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sscn.cli.output import AsJson, print_json, print_table, progress_bar

if TYPE_CHECKING:
    from sscn.data.dataset import Dataset, Split

app = typer.Typer(help="Add and list data sets.", no_args_is_help=True)

_PARTIAL = "* only a part of the official split: scores on it cannot be compared with published ones"


@app.command()
def add(
    name: Annotated[str, typer.Argument(metavar="NAME", help="shapenet or nyuv2.")],
    path: Annotated[
        Path, typer.Argument(metavar="PATH", help="The data set's folder, its parent, its zip or its .mat file.")
    ],
) -> None:
    """Parse a data set once, into a store that opens at once. Replaces an earlier copy."""
    from sscn.data.catalog import add_dataset

    with progress_bar() as report:
        dataset = add_dataset(name, path, lambda *done: report("Reading", *done))
    _print_added(dataset)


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


def _print_added(dataset: "Dataset") -> None:
    from sscn.data.catalog import store_folder

    sizes = ", ".join(f"{_size(split)} {key}" for key, split in dataset.splits.items())
    typer.echo(f"Added {dataset.title} to {store_folder(dataset.name)}: {sizes}")
    _explain_partial([dataset])


def _size(split: "Split | None") -> str:
    if split is None:
        return "none"
    return f"{len(split):,}" + ("" if split.complete else "*")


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
