"""`sscn bench`."""

import logging
from statistics import geometric_mean
from typing import TYPE_CHECKING, Annotated

import typer

from sscn.cli.output import AsJson, print_json, print_table, progress_bar
from sscn.errors import InputError

if TYPE_CHECKING:
    from sscn.experiments.bench.networks import Timing


def bench(
    only: Annotated[str, typer.Option(help="Only the cases whose name has this text.")] = "",
    seconds: Annotated[float, typer.Option(min=0, help="Roughly how long to repeat each measurement.")] = 1,
    jobs: Annotated[bool, typer.Option("--jobs", help="Measure whole jobs, large inputs and memory instead.")] = False,
    as_json: AsJson = False,
) -> None:
    """Time whole networks on the CPU, beside spconv. Without real data it uses generated samples."""
    logging.getLogger("torch.fx").setLevel(logging.ERROR)  # spconv trips a deprecation notice there
    if jobs:
        _bench_jobs(seconds, as_json)
    else:
        _bench_networks(only, seconds, as_json)


def _bench_jobs(seconds: float, as_json: bool) -> None:
    from sscn.experiments.bench.jobs import MEASUREMENTS, Figure

    figures: list[Figure] = []
    with progress_bar() as report:
        for done, measure in enumerate(MEASUREMENTS):
            report("Measuring", done, len(MEASUREMENTS))
            figures += measure(seconds)
    if as_json:
        print_json([figure._asdict() for figure in figures])
    else:
        print_table(("job", "data", "figure"), ((f.job, f.data, f"{f.value:,.1f} {f.unit}") for f in figures), left=2)


def _bench_networks(only: str, seconds: float, as_json: bool) -> None:
    import torch

    from sscn.experiments.bench.cases import CASES
    from sscn.experiments.bench.networks import has_spconv, time_case
    from sscn.experiments.timing import dense_rate

    cases = [case for case in CASES if only.casefold() in case.name.casefold()]
    if not cases:
        raise InputError(f"No case has {only!r} in its name. They are: {'; '.join(case.name for case in CASES)}.")
    rate, results = dense_rate(), []
    with progress_bar() as report:
        for done, case in enumerate(cases):
            report("Timing", done, len(cases))
            results.append(time_case(case, rate, seconds))
    timings = {
        "inference": [result.inference for result in results],
        "training": [result.training for result in results],
    }
    means = {mode: geometric_mean(t.ratio or 1 for t in timings[mode]) if has_spconv() else None for mode in timings}
    if as_json:
        rows = [
            result._asdict()
            | {mode: timings[mode][at]._asdict() | {"ratio": timings[mode][at].ratio} for mode in timings}
            for at, result in enumerate(results)
        ]
        print_json({"threads": torch.get_num_threads(), "dense_rate": rate, "mean_ratio": means, "cases": rows})
        return
    for mode, mean in means.items():
        print_table(
            (mode, "data", "sites", "ours, ms", "spconv, ms", "ratio", "of limit"),
            ((r.case, r.data, f"{r.sites:,}", *_cells(t)) for r, t in zip(results, timings[mode], strict=True)),
            left=2,
        )
        typer.echo(
            f"Geometric mean: {mean:.2f}x spconv\n" if mean else "spconv is not installed, so there is no ratio.\n"
        )
    typer.echo(
        f"{torch.get_num_threads()} threads. The limit is a dense product's {rate / 1e9:.0f} G multiply-adds a second."
    )


def _cells(timing: "Timing") -> tuple[str, ...]:
    versus = (f"{timing.spconv * 1e3:.1f}", f"{timing.ratio:.2f}x") if timing.spconv else ("", "")
    return f"{timing.ours * 1e3:.1f}", *versus, f"{timing.limit / timing.ours:.0%}"
