"""The `sscn` command. Each command imports what it needs when it runs, so that `--help` appears at once."""

import sys
import warnings
from typing import Annotated

import typer

from sscn.cli import bench, data, files, models, runs, train
from sscn.cli.serve import serve
from sscn.errors import InputError

app = typer.Typer(
    add_completion=False, pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]}
)
app.add_typer(data.app, name="data")
app.add_typer(runs.app, name="runs")
app.command()(files.info)
app.command()(files.predict)
app.command()(train.train)
app.command()(train.sweep)
app.command()(train.presets)
app.command("eval")(models.evaluate)
app.command()(models.cost)
app.command()(models.models)
app.command(hidden=True)(models.ship)
app.command()(bench.bench)


@app.callback(invoke_without_command=True)
def workbench(
    context: typer.Context,
    port: Annotated[int | None, typer.Option(help="By default, the first free one from 8501.")] = None,
    browser: Annotated[bool, typer.Option(help="Open the workbench in a browser.")] = True,
    share: Annotated[bool, typer.Option("--share", help="Let others on your network look, read-only.")] = False,
) -> None:
    """A workbench for submanifold sparse convolutional networks. Without a command, it opens in your browser."""
    if context.invoked_subcommand is None:
        serve(port, browser, share)


def main() -> None:
    # A pipe on Windows has a local encoding, which may lack a letter of a user's file name.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    warnings.filterwarnings("ignore", module="PIL")  # about a damaged image, which then gets our own message
    try:
        app(prog_name="sscn")
    except (InputError, OSError) as error:
        sys.exit(f"sscn: {error}")
