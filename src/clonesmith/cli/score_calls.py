"""`clonesmith score-calls`."""

import gc
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from clonesmith.cli.options import Json, Outdir
from clonesmith.cli.printing import print_table


def score_calls(
    truth: Annotated[
        list[Path],
        typer.Option(
            metavar="DIR",
            help="What `simulate` or `spike` wrote, or its truth folder. Repeat it for a series.",
        ),
    ],
    vcf: Annotated[
        list[Path],
        typer.Option(metavar="FILE", help="A caller's VCF. Repeat it to score several, and their union."),
    ],
    outdir: Outdir,
    reference: Annotated[
        Path | None, typer.Option(metavar="FASTA", help="For aligning indels. [default: the simulation's]")
    ] = None,
    regions: Annotated[Path | None, typer.Option(metavar="BED", help="Score only within these.")] = None,
    sample: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The truth's sample that was called, if it has several."),
    ] = None,
    sv_distance: Annotated[int, typer.Option(min=0, help="Bases by which a breakpoint may be off.")] = 100,
    include_filtered: Annotated[
        bool, typer.Option("--include-filtered", help="Count the records that the caller rejected too.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Score a somatic caller against a simulated tumour, and write the SMC-Het truth for its calls.

    With a --truth and a --vcf for each run of a series, fit the caller's limit of detection.
    """
    from clonesmith.scoring import accuracy, calls

    gc.disable()  # searching millions of records for cycles, which they never form, doubles the time
    options = calls.CallOptions(reference, regions, sample, sv_distance, include_filtered)
    if len(truth) == 1:
        rows = calls.score_calls(truth[0], vcf, outdir, options).accuracy
        result, tables = _overall(rows), [accuracy.overview(rows)]
    else:
        from clonesmith.scoring import detection
        from clonesmith.scoring.replicates import score_replicates

        scores = score_replicates(truth, vcf, outdir, options)
        limits = {limit.type: _figures(limit, 1) for limit in scores.limits}
        result = _overall(scores.accuracy) | {"detection_limit": limits}
        tables = [accuracy.overview(scores.accuracy), detection.overview(scores.limits)]
    if as_json:
        return print(json.dumps(result))
    for number, (header, *body) in enumerate(tables):
        if number:
            print()
        print_table(list(map(str, header)), body)


def _overall(rows: Iterable[Any]) -> dict[str, dict[str, Any]]:
    overall: dict[str, dict[str, Any]] = {}
    for row in rows:
        if row.by == "all":
            overall.setdefault(row.callset, {})[row.type] = _figures(row, 4)
    return overall


def _figures(row: NamedTuple, first: int) -> dict[str, Any]:
    """JSON has no NaN."""
    return {name: value if value == value else None for name, value in list(row._asdict().items())[first:]}
