"""`clonesmith score-calls`."""

import gc
import json
from pathlib import Path
from typing import Annotated

import typer

from clonesmith.cli.options import Json, Outdir
from clonesmith.cli.printing import print_table


def score_calls(
    truth: Annotated[Path, typer.Option(metavar="DIR", help="What `simulate` wrote, or its truth folder.")],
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
    """Score a somatic caller against a simulated tumour, and write the SMC-Het truth for its calls."""
    from clonesmith.scoring import calls
    from clonesmith.scoring.accuracy import overview

    gc.disable()  # searching millions of records for cycles, which they never form, doubles the time
    options = calls.CallOptions(reference, regions, sample, sv_distance, include_filtered)
    rows = calls.score_calls(truth, vcf, outdir, options).accuracy
    if as_json:
        overall: dict[str, dict[str, object]] = {}
        for row in rows:
            if row.by == "all":
                figures = list(row._asdict().items())[4:]
                overall.setdefault(row.callset, {})[row.type] = {k: v if v == v else None for k, v in figures}
        print(json.dumps(overall))
    else:
        header, *body = overview(rows)
        print_table(list(map(str, header)), body)
