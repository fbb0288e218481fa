"""What the commands share: options, tables, JSON and progress bars. Results go to stdout, all else to stderr."""

import json
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Table

from sscn.progress import Report

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]

_LOG_SECONDS = 30


def print_json(content: Any) -> None:
    typer.echo(json.dumps(content, indent=2))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]], left: int = 1) -> None:
    """The first `left` columns are aligned left, and the others right."""
    table = Table(box=None, pad_edge=False)
    for index, header in enumerate(headers):
        table.add_column(header, justify="left" if index < left else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(str, row))
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 400
    console.print(table)


@contextmanager
def progress_bar() -> Iterator[Report]:
    """Yields `report(stage, done, total)`. A log file gets a line now and then, in place of the bar."""
    errors, logged = Console(stderr=True), time.monotonic()
    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    with Progress(*columns, TextColumn("left"), console=errors, transient=True, disable=not errors.is_terminal) as bar:
        bar.add_task("Starting", total=None)

        def report(stage: str, done: int, total: int) -> None:
            nonlocal logged
            task = bar.tasks[0]
            if stage != task.description:
                bar.reset(task.id, description=stage, completed=done, total=total)
            bar.update(task.id, completed=done, total=total)
            if not errors.is_terminal and time.monotonic() - logged > _LOG_SECONDS:
                logged = time.monotonic()
                left = f", {task.time_remaining:.0f} s left" if task.time_remaining else ""
                typer.echo(f"{stage}: {done:,} of {total:,}{left}", err=True)

        yield report
