"""`clonesmith phase`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from clonesmith.cli.options import Fasta, Json, OptionalVcf, Seed, Threads, VcfSample
from clonesmith.cli.printing import print_table


def phase(
    bam: Annotated[
        list[Path],
        typer.Option("--bam", metavar="BAM", help="Sorted reads of the donor or of a parent; repeatable."),
    ],
    reference: Fasta,
    output: Annotated[Path, typer.Option(metavar="VCF", help="The file to write: .vcf.gz or .vcf.")],
    vcf: OptionalVcf = None,
    ped: Annotated[
        Path | None,
        typer.Option("--ped", metavar="PED", help="Names the donor's parents, who are in the VCF."),
    ] = None,
    population_phase: Annotated[
        Path | None, typer.Option(metavar="VCF", help="The donor as phased by Beagle or the like.")
    ] = None,
    sample: VcfSample = None,
    rephase: Annotated[bool, typer.Option("--rephase", help="Forget the phase that the VCF has.")] = False,
    collapse: Annotated[
        bool, typer.Option("--collapse", help="Write one PS for each contig, across the random joins too.")
    ] = False,
    seed: Seed = 1,
    threads: Threads = 1,
    as_json: Json = False,
) -> None:
    """Phase a donor's variants by reads, parents and population phase."""
    from clonesmith.donor.phasing import run

    inputs = run.PhaseInputs(bam, reference, vcf, ped, population_phase, sample, rephase)
    summary = run.phase(inputs, output, seed=seed, collapse=collapse, threads=threads)
    if as_json:
        print(json.dumps(summary))
        return
    print_table(
        ["after", "sets", "N50 (bp)", "N50 (sites)", "longest (bp)", "phased sites"],
        (
            [
                row["stage"],
                *(f"{row[name]:,}" for name in ("sets", "n50", "n50_sites", "longest", "phased_sites")),
            ]
            for row in summary["stages"]
        ),
    )
    print(f"{summary['sample']} written to {output}, and this table to {run.table_path(output)}")
