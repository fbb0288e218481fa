"""`sscn eval`, `sscn cost`, `sscn models` and `sscn ship`."""

from dataclasses import asdict
from typing import Annotated

import typer

from sscn.cli.output import AsJson, print_json, print_table, progress_bar
from sscn.cli.settings import Overrides, parse_overrides


def evaluate(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A shipped model, a run, or a checkpoint's path.")],
    split: Annotated[
        str | None, typer.Option(help="train, val or test. Default: val; for a shipped model, test.")
    ] = None,
    views: Annotated[int | None, typer.Option(help="Views per sample. Default: the model's own.")] = None,
    dataset: Annotated[str | None, typer.Option(help="Default: the one that the model was trained on.")] = None,
    as_json: AsJson = False,
) -> None:
    """Score a model. The JSON has per-class and per-sample scores and the confusion matrix too."""
    from sscn.data.catalog import open_dataset
    from sscn.experiments import evaluation
    from sscn.experiments.describe import summary_line
    from sscn.inference.locate import find_checkpoint, is_shipped
    from sscn.inference.segmenter import load

    segmenter, split = load(model), split or ("test" if is_shipped(model) else "val")
    data = open_dataset(dataset or segmenter.card.dataset)
    with progress_bar() as report:
        result = evaluation.evaluate(segmenter, data, split, views, progress=lambda *done: report("Scoring", *done))
    evaluation.keep_test_score(find_checkpoint(model), result)
    if as_json:
        print_json({"model": model} | result.model_dump())
    else:
        scores = result.category_miou or {name: iou for name, iou in result.class_iou.items() if iou is not None}
        print_table(
            ("category", "mIoU") if result.category_miou else ("class", "IoU"),
            ((name, f"{value:.1f}") for name, value in scores.items()),
        )
        typer.echo(f"\n{model}: {summary_line(result)}")


def cost(
    source: Annotated[str, typer.Argument(metavar="CONFIG", help="A TOML file, a preset, or a trained model.")],
    overrides: Overrides = None,
    samples: Annotated[int, typer.Option(min=1, help="At most this many validation samples, evenly spaced.")] = 16,
    as_json: AsJson = False,
) -> None:
    """Count a network's FLOPs and hidden values per layer, with fvcore. It needs no training."""
    from sscn.data.catalog import open_dataset
    from sscn.experiments.describe import count_text
    from sscn.experiments.sizing.counted import card_of, mean_cost

    card = card_of(source, parse_overrides(overrides))
    dataset = open_dataset(card.dataset)
    chosen = dataset.split("val").thinned(samples)
    mean, parameters = mean_cost(card, chosen)
    flops, activations = mean.flops * card.views, mean.activations * card.views
    if as_json:
        about = {"dataset": dataset.name, "generated": dataset.generated, "samples": len(chosen), "views": card.views}
        layers = [asdict(layer) | {"activations": layer.activations} for layer in mean.layers]
        print_json(about | {"flops": flops, "activations": activations, "parameters": parameters, "layers": layers})
        return
    print_table(
        ("layer", "kind", "planes", "sites", "FLOPs", "hidden values", "parameters"),
        (
            (
                layer.name,
                layer.kind,
                f"{layer.in_planes} > {layer.out_planes}",
                *(f"{n:,}" for n in (layer.sites, layer.flops, layer.activations, layer.parameters)),
            )
            for layer in mean.layers
        ),
        left=2,
    )
    typer.echo(
        f"\n{count_text(flops)} FLOPs and {count_text(activations)} hidden values per sample over "
        f"{card.views} view(s); {parameters:,} parameters.\n"
        f"Means over {len(chosen)} validation samples of {dataset.title}."
    )


def models(as_json: AsJson = False) -> None:
    """List the trained models that ship with sscn. `sscn runs` lists your own."""
    from sscn.experiments.describe import describe_shipped, shipped_row
    from sscn.experiments.runs import list_runs
    from sscn.home import shipped_folder

    shipped = sorted(list_runs(shipped_folder())[0], key=lambda entry: (entry.run.config.protocol, entry.run.name))
    if as_json:
        print_json([describe_shipped(entry) for entry in shipped])
        return
    rows = [shipped_row(entry) for entry in shipped]
    print_table(list(rows[0]), (list(row.values()) for row in rows), left=3)
    typer.echo(
        "\nScores are instance mIoU on ShapeNet Part, and pixel accuracy on a re-encoded copy of NYU Depth v2. They "
        "can be compared only within a protocol.\nThe weights are for non-commercial research and education, as their "
        "data is. `sscn train NAME` trains one again."
    )


def ship(
    source: Annotated[
        str, typer.Argument(metavar="RUN", help="A finished run, or a shipped model to share weights with.")
    ],
    name: Annotated[str, typer.Argument(metavar="NAME", help="What users will call it.")],
    views: Annotated[int | None, typer.Option(min=1, max=100, help="Default: the run's own.")] = None,
) -> None:
    """For maintainers: store a run in assets/models in half precision, and score that on validation and test."""
    from sscn.experiments import shipping
    from sscn.experiments.describe import summary_line
    from sscn.experiments.run import SCORE_FILES, Run
    from sscn.inference.locate import find_checkpoint

    with progress_bar() as report:
        shipped = shipping.ship(Run(find_checkpoint(source).parent), name, views, report)
    for split in SCORE_FILES:
        typer.echo(f"{name}: {summary_line(shipped.evaluation(split))}")
