"""`clonesmith reconstruct`."""

from pathlib import Path
from typing import Annotated

import typer

from clonesmith.cli.options import Outdir


def reconstruct(
    counts: Annotated[
        Path,
        typer.Option("--input", metavar="TSV", help="Read counts and copy numbers, in PyClone-VI's layout."),
    ],
    outdir: Outdir,
) -> None:
    """Find a tumour's clones and their tree with the baseline method, as answers that `score` reads."""
    from clonesmith.baselines.reconstruct import reconstruct_file

    answer = reconstruct_file(counts, outdir)
    for name, sample in answer.samples.items():
        print(f"{name}: purity {sample.purity:.3f}, lineages {sample.lineages}")
    print(f"written to {outdir}")
