"""Results as tables: one row a run, for the page and for CSV, and the paper's Table 4."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from statistics import stdev
from typing import Any

from sscn.experiments.comparison.published import published_on
from sscn.experiments.comparison.results import Benchmark, Point, Result, front_of
from sscn.experiments.describe import count_text

Row = dict[str, Any]

TABLE_4 = Benchmark("nyuv2", "nyuv2", "", complete=True)
_TABLE_4_ROWS = {
    "nyuv2-2d": "Dense 2D FCN",
    "nyuv2-a-no-depth": "SSCN-FCN A, without depth",
    "nyuv2-a": "SSCN-FCN A",
    "nyuv2-a-4-views": "SSCN-FCN A",
    "nyuv2-b": "SSCN-FCN B",
    "nyuv2-best": "The best SSCN",
}
# What a spreadsheet would take for a formula, a number or a date.
_NOT_READ_AS_TEXT = re.compile(r"[\s=+\-@]|\d[\d.,:/eE%+-]*$")


def result_rows(points: Sequence[Point], settings: Sequence[str], latency: Mapping[str, float]) -> list[Row]:
    """A row for each run, the best first. `latency` has the milliseconds of those that were timed, by name."""
    front, rows = set(front_of(points)), []
    for point in points:
        seeds = {
            "seeds": len(point.runs),
            "seed_mean": point.score,
            "seed_deviation": stdev(point.scores) if len(point.runs) > 1 else None,
        }
        for run in point.runs:
            summary = run.summary
            row = {
                "name": run.name,
                "shipped": run.shipped,
                "score": summary.headline,
                **seeds,
                "on_front": point in front,
                "flops": round(summary.flops),
                "activations": round(summary.activations),
                "parameters": summary.parameters,
                "latency_ms": latency.get(run.name),
                "samples_seen": run.samples_seen,
                "processor_seconds": run.entry.curves.processor_seconds,
                "score_name": run.score_name,
                "class_miou": summary.class_miou,
                "pixel_accuracy": summary.pixel_accuracy,
                "split": summary.split,
                "samples": summary.samples,
                "complete": summary.complete,
                "generated": summary.generated,
                "data_fingerprint": summary.data_fingerprint,
            }
            texts = run.settings
            rows.append(row | {key: texts[key] for key in settings})
    return sorted(rows, key=lambda row: -row["score"])


def results_csv(points: Sequence[Point], latency: Mapping[str, float]) -> bytes:
    """With every setting. A name that a spreadsheet would compute or convert gets an apostrophe in front."""
    rows = result_rows(points, list(points[0].first.settings), latency)
    file = io.StringIO()
    writer = csv.DictWriter(file, rows[0])
    writer.writeheader()
    for row in rows:
        names = {key: row[key] for key in ("name", "dataset", "score_name", "data_fingerprint")}
        writer.writerow(row | {key: f"'{name}" for key, name in names.items() if _NOT_READ_AS_TEXT.match(name)})
    return file.getvalue().encode("utf-8-sig")  # without the mark, Excel assumes a local encoding


def table_4(results: Sequence[Result], split: str) -> list[dict[str, str]]:
    """The shipped NYUv2 models and, on the test split, the published figures that they answer to."""
    ours = {result.name: result for result in results if result.shipped and result.benchmark == TABLE_4}
    theirs = {figure.beside: figure for figure in published_on(TABLE_4, split)}
    rows = []
    for name, network in _TABLE_4_ROWS.items():
        row: dict[str, str] = {}
        if result := ours.get(name):
            row |= {
                "Shipped model": name,
                "Views": str(result.summary.views),
                "Epochs": f"{result.config.training.epochs:g}",
                "FLOPs": count_text(result.summary.flops),
                "Memory": count_text(result.summary.activations),
                "Measured accuracy": f"{result.summary.headline:.1f} %",
            }
        if figure := theirs.get(name):
            cost = "".join(f" at {count_text(flops)}FLOPs" for flops in figure.flops)
            row["Published"] = f"{figure.scores[0]:g} %{cost} ({figure.standing})"
        if row:
            rows.append({"Network": network} | row)
    columns = dict.fromkeys(key for row in sorted(rows, key=len, reverse=True) for key in row)
    return [{column: row.get(column, "") for column in columns} for row in rows]
