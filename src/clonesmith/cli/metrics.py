"""`clonesmith metrics`."""

from pathlib import Path
from typing import Annotated

import typer

from clonesmith.cli.options import Outdir, Seed
from clonesmith.cli.printing import print_table


def metrics(
    outdir: Outdir,
    ranking: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Your ranks of the mistakes: ranking_template.tsv, filled in."),
    ] = None,
    noise: Annotated[float, typer.Option(help="Mean doubt of a soft answer about each pair.")] = 0.1,
    seed: Seed = 1,
) -> None:
    """Compare metrics for reconstructions on 30 trees and their mistakes."""
    from clonesmith.scoring.metric_study import run_metric_study

    study = run_metric_study(outdir, ranking=ranking, noise=noise, seed=seed)
    met = study.conditions.drop(columns="condition").groupby("challenge").all()
    print("Meets all three conditions:")
    print_table(
        ["challenge", *met],
        [[name, *("yes" if ok else "no" for ok in row)] for name, *row in met.itertuples()],
    )
    if study.agreement is not None:
        means = study.agreement.pivot_table("spearman", "challenge", "metric", sort=False)
        print("\nMean rank correlation with the ranking:")
        print_table(
            ["challenge", *means], [[name, *(f"{r:.2f}" for r in row)] for name, *row in means.itertuples()]
        )
    print(f"\nReport: {outdir / 'report.html'}")
