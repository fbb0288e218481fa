"""`sscn data`. The data layer is imported inside the commands, to keep `--help` quick."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Table

if TYPE_CHECKING:
    from sscn.data.dataset import Dataset, Split

app = typer.Typer(help="Add and list data sets.", no_args_is_help=True)

_PARTIAL = "* only a part of the official split: scores on it cannot be compared with published ones"


@app.command()
def add(
    name: Annotated[str, typer.Argument(metavar="NAME", help="shapenet or nyuv2.")],
    path: Annotated[Path, typer.Argument(metavar="PATH", help="The data set's unpacked folder, or its parent.")],
) -> None:
    """Parse a data set once, into a store that opens at once. Replaces an earlier copy."""
    from sscn.data.catalog import add_dataset, store_folder

    columns = TextColumn("Reading"), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(), TextColumn("left")
    errors = Console(stderr=True)
    with Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal) as bar:
        task = bar.add_task("", total=None)
        dataset = add_dataset(name, path, lambda done, total: bar.update(task, completed=done, total=total))
    sizes = ", ".join(f"{_size(split)} {key}" for key, split in dataset.splits.items())
    typer.echo(f"Added {dataset.title} to {store_folder(dataset.name)}: {sizes}")
    _explain_partial([dataset])


@app.command("list")
def list_datasets(as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False) -> None:
    """Show the data sets that are ready, and how to get the others."""
    from sscn.data.catalog import available_datasets, unavailable_datasets
    from sscn.data.dataset import SPLITS

    datasets = available_datasets()
    if as_json:
        typer.echo(json.dumps([_describe(dataset) for dataset in datasets], indent=2))
    else:
        table = Table("name", "title", "kind", box=None, pad_edge=False)
        for key in SPLITS:
            table.add_column(key, justify="right")
        for dataset in datasets:
            table.add_row(dataset.name, dataset.title, dataset.kind, *(_size(dataset.split(key)) for key in SPLITS))
        Console(markup=False, emoji=False, highlight=False).print(table)
        _explain_partial(datasets)
    for reason in unavailable_datasets().values():
        typer.echo(reason, err=as_json)


def _size(split: "Split") -> str:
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
