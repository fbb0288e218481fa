"""`sscn runs`."""

from typing import TYPE_CHECKING, Annotated

import typer

from sscn.cli.output import AsJson, print_json, print_table
from sscn.cli.train import Queue, print_outcome, train_here

if TYPE_CHECKING:
    from sscn.experiments.run import Run

app = typer.Typer(help="List the runs, or show, stop, resume or delete one.")

Name = Annotated[str, typer.Argument(metavar="RUN", help="The run's name.")]


@app.callback(invoke_without_command=True)
def list_all(context: typer.Context, as_json: AsJson = False) -> None:
    if context.invoked_subcommand is not None:
        return
    from sscn.experiments.describe import describe_run, run_row
    from sscn.experiments.runs import list_runs

    listed, damaged = list_runs()
    if as_json:
        broken = [{"name": name, "status": "damaged", "message": message} for name, message in damaged.items()]
        print_json([*map(describe_run, listed), *broken])
        return
    rows = [run_row(entry) for entry in listed]
    if rows:
        print_table(list(rows[0]), (list(row.values()) for row in rows), left=3)
    elif not damaged:
        typer.echo("There are no runs yet. Start one with `sscn train quick`.")
    for message in dict.fromkeys(entry.state.message for entry in listed if entry.state.message):
        typer.echo(f"{', '.join(entry.run.name for entry in listed if entry.state.message == message)}: {message}")
    for message in damaged.values():
        typer.echo(message)


@app.command()
def show(name: Name, as_json: AsJson = False) -> None:
    """Print a run's config and how it stands. The JSON has its curves and origin too."""
    from sscn.experiments.describe import describe_run
    from sscn.experiments.runs import open_run

    run = open_run(name)
    if as_json:
        parts = {"config": run.config, "origin": run.origin, "curves": run.curves()}
        print_json(describe_run(run.listed()) | {key: part.model_dump(mode="json") for key, part in parts.items()})
        return
    typer.echo(f"{run.config.to_toml()}\nFolder: {run.folder}")
    print_outcome(run, False)


@app.command()
def stop(name: Name, as_json: AsJson = False) -> None:
    """Take a run off the queue, or have it save a checkpoint and stop."""
    from sscn.experiments.runs import open_run

    (run := open_run(name)).request_stop()
    if as_json:
        print_outcome(run, True)


@app.command()
def resume(name: Name, queue: Queue = False, as_json: AsJson = False) -> None:
    """Go on from a run's last checkpoint, to the weights that an unbroken run would reach."""
    from sscn.experiments import jobs
    from sscn.experiments.runs import open_run

    def resumable() -> "Run":
        jobs.check_resumable(run := open_run(name))
        run.clear_stop()
        return run

    if queue:
        jobs.requeue(open_run(name))
        jobs.start_worker()
        print_outcome(open_run(name), as_json)
    else:
        train_here(resumable, as_json)


@app.command()
def delete(
    name: Name, yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False, as_json: AsJson = False
) -> None:
    """Delete a run's folder, with its weights."""
    from sscn.experiments.runs import open_run

    run = open_run(name)
    if not yes:
        typer.confirm(f"Delete {run.folder}?", abort=True, err=True)
    run.delete()
    if as_json:
        print_json({"name": name, "status": "deleted"})
