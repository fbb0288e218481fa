"""`sscn train`, `sscn sweep` and `sscn presets`."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from sscn.cli.output import AsJson, print_json, print_table, progress_bar
from sscn.cli.settings import ConfigSource, Overrides, parse_overrides, parse_value

if TYPE_CHECKING:
    from sscn.experiments.run import Run

Queue = Annotated[bool, typer.Option("--queue", help="Hand it to the background queue, and return at once.")]


def train(
    source: ConfigSource,
    overrides: Overrides = None,
    name: Annotated[str | None, typer.Option(help="The run's name. By default it follows from the config.")] = None,
    queue: Queue = False,
    as_json: AsJson = False,
) -> None:
    """Train a model and score it on the validation split. Ctrl-C stops it, ready to resume."""
    from sscn.experiments.config_reader import load_config
    from sscn.experiments.jobs import submit
    from sscn.experiments.runs import create_run

    config = load_config(source, parse_overrides(overrides))
    if queue:
        print_outcome(submit(config, name), as_json)
    else:
        train_here(lambda: create_run(config, name), as_json)


def train_here(get_run: Callable[[], "Run"], as_json: bool) -> None:
    from sscn.experiments.training import loop
    from sscn.experiments.training.cluster import joined

    with joined() as cluster:
        if not cluster.leads:
            with _on_first_signal(lambda: None):  # the leader tells it when to stop
                loop.assist(cluster)
            return
        run = get_run()
        with _on_first_signal(run.mark_stop):
            typer.echo(f"Training {run.name} on {run.origin.data_title}, in {run.folder}", err=True)
            with progress_bar() as report:
                loop.train(run, report, cluster)
    print_outcome(run, as_json)
    if run.state().status != "finished" and cluster.size == 1:  # torchrun would take it for a crash, and restart it
        raise typer.Exit(130)


@contextmanager
def _on_first_signal(react: Callable[[], None]) -> Iterator[None]:
    """For Ctrl-C, and the SIGTERM of a scheduler or a shutdown. A second one does not wait."""

    def handle(number: int, _: object) -> None:
        signal.signal(number, usual[number])
        react()

    usual = {int(number): signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)


def print_outcome(run: "Run", as_json: bool) -> None:
    from sscn.experiments.describe import describe_run, status_text, summary_line
    from sscn.experiments.run import ACTIVE

    entry = run.listed()
    if as_json:
        print_json(describe_run(entry))
    elif entry.summary:
        typer.echo(f"{run.name}: {summary_line(entry.summary)}")
    elif entry.state.status in ACTIVE:
        typer.echo(f"{run.name} is {entry.state.status}. `sscn runs` shows its progress.")
    else:
        lines = f"{run.name}: {status_text(entry)}.", entry.state.message, f"To go on: sscn runs resume {run.name}"
        typer.echo("\n".join(filter(None, lines)))


def sweep(
    source: ConfigSource,
    family: Annotated[list[str] | None, typer.Option(help="Repeatable, as the next three are.")] = None,
    widths: Annotated[list[str] | None, typer.Option(help="One network's widths, as in 8,16,24.")] = None,
    scale: Annotated[list[int] | None, typer.Option(help="S, a shape's diameter in voxels.")] = None,
    seed: Annotated[list[int] | None, typer.Option(help="A seed.")] = None,
    overrides: Overrides = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would be done.")] = False,
    wait: Annotated[bool, typer.Option("--wait", help="Show progress until every run has ended.")] = False,
    as_json: AsJson = False,
) -> None:
    """Queue every combination of families, widths, scales and seeds. What is done already is skipped."""
    from sscn.experiments import sweep as sweeps
    from sscn.experiments.config_reader import read_settings
    from sscn.experiments.describe import describe_config

    axes = {
        "model.family": family,
        "model.widths": [parse_value("model.widths", text) for text in widths or []],
        "input.scale": scale,
        "seed": seed,
    }
    grid = {key: list(values) for key, values in axes.items() if values}
    results = sweeps.sweep(sweeps.expand(read_settings(source) | parse_overrides(overrides), grid), dry_run)
    rows = [{"name": run and run.name, "action": action, **describe_config(config)} for config, action, run in results]
    if as_json:
        print_json(rows)
    else:
        columns = ("name", "action", "family", "widths", "scale", "seed")
        print_table(columns, (["" if row[key] is None else row[key] for key in columns] for row in rows), left=4)
    if wait and not dry_run:
        with progress_bar() as report:
            sweeps.wait_for([result.run for result in results if result.run], report)


def presets(
    name: Annotated[str | None, typer.Argument(help="Print this preset in full, as a file to edit.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the named experiments."""
    from sscn.experiments.config_reader import load_config, preset_titles

    if name is not None and as_json:
        print_json(load_config(name).model_dump())
    elif name is not None:
        typer.echo(load_config(name).to_toml(), nl=False)
    elif as_json:
        print_json([{"name": name, "title": title} for name, title in preset_titles().items()])
    else:
        print_table(("name", "experiment"), preset_titles().items(), left=2)
