"""`clonesmith make-donor`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from clonesmith.cli.options import Outdir, Seed


class Sex(StrEnum):
    female = "female"
    male = "male"


def make_donor(
    outdir: Outdir,
    reference: Annotated[
        Path | None, typer.Option(metavar="FASTA", help="Genome to sequence. [default: a random one]")
    ] = None,
    vcf: Annotated[
        Path | None, typer.Option(metavar="FILE", help="One sample's phased variants. [default: random ones]")
    ] = None,
    regions: Annotated[
        Path | None, typer.Option(metavar="BED", help="Sequence only here, and a fragment's length around.")
    ] = None,
    genome_size: Annotated[
        int, typer.Option(min=10_000, max=1_000_000_000, help="Bases in the random genome.")
    ] = 1_000_000,
    sex: Annotated[Sex, typer.Option(case_sensitive=False, help="A male has one X and one Y.")] = Sex.female,
    depth: Annotated[float, typer.Option(min=0.1, max=100_000, help="Mean depth on two copies.")] = 60,
    read_length: Annotated[int, typer.Option(min=36, max=600, help="Bases in each read of a pair.")] = 150,
    insert_size: Annotated[int, typer.Option(max=5_000, help="Mean fragment length.")] = 400,
    duplicates: Annotated[float, typer.Option(min=0, max=0.9, help="Share of flagged duplicates.")] = 0.03,
    haplotypes: Annotated[
        bool, typer.Option("--haplotypes", help="Also write each pair's true haplotype to haplotypes.tsv.")
    ] = False,
    seed: Seed = 1,
) -> None:
    """Make a synthetic normal sample: aligned reads, their reference and phased variants."""
    from clonesmith.synthetic import donor
    from clonesmith.synthetic.library import Sequencing

    files = donor.make_donor(
        outdir,
        donor.Genome(reference, vcf, regions, genome_size, sex),
        Sequencing(depth, read_length, insert_size, duplicates),
        seed=seed,
        haplotypes=haplotypes,
    )
    print(f"Wrote {files.bam}, with {files.reference.name}, {files.vcf.name} and {files.regions.name}")
