"""`clonesmith thin-vcf`."""

from pathlib import Path
from typing import Annotated

import typer

from clonesmith.cli.options import Seed


def thin_vcf(
    source: Annotated[Path, typer.Option("--vcf", "--input", metavar="FILE", help="A caller's VCF.")],
    output: Annotated[
        Path, typer.Option(metavar="FILE", help="The thinned VCF; bgzipped if it ends in .gz.")
    ],
    count: Annotated[int, typer.Option(min=1, help="SNVs to keep.")] = 5000,
    seed: Seed = 1,
) -> None:
    """Keep a random set of a VCF's passing SNVs, for methods that are slow on many."""
    from clonesmith.scoring import thinning

    kept, eligible = thinning.thin_vcf(source, output, count=count, seed=seed)
    print(f"Kept {kept:,} of {eligible:,} passing SNVs in {output}")
