"""Options that several commands share, so that each is spelled and explained once."""

from pathlib import Path
from typing import Annotated, Literal

import typer

Outdir = Annotated[Path, typer.Option("--outdir", metavar="DIR", help="Folder for the results.")]
Seed = Annotated[int, typer.Option("--seed", min=0, max=2**63 - 1, help="Seed of every random draw.")]
Threads = Annotated[int, typer.Option("--threads", min=1, help="Worker processes.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object in place of the table.")]

_BAM = typer.Option("--bam", metavar="BAM", help="The donor's reads: BAM or CRAM, sorted by position.")
_FASTA = typer.Option("--reference", metavar="FASTA", help="The reference that the reads are aligned to.")
Bam = Annotated[Path, _BAM]
Fasta = Annotated[Path, _FASTA]
OptionalBam = Annotated[Path | None, _BAM]
OptionalVcf = Annotated[
    Path | None, typer.Option("--vcf", metavar="VCF", help="The donor's germline variants, phased or not.")
]
OptionalFasta = Annotated[Path | None, _FASTA]
VcfSample = Annotated[
    str | None, typer.Option("--sample", help="The donor's column in the VCF, if the BAM does not name it.")
]
PreparedDonorFile = Annotated[
    Path | None,
    typer.Option(
        "--donor", metavar="FILE", help="A donor from `prepare`, in place of --bam, --vcf and --reference."
    ),
]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Write nothing: check the inputs and show the depths.")
]
Regions = Annotated[
    Path | None,
    typer.Option(
        "--regions",
        metavar="BED",
        help="Where depth is measured and random events fall. By default, where the donor is well covered.",
    ),
]
Force = Annotated[bool, typer.Option("--force", help="Replace another run's results in the output folder.")]
SexOption = Annotated[
    Literal["female", "male"] | None, typer.Option("--sex", help="By default, read from the depth on X.")
]
ReadFormat = Annotated[
    Literal["bam", "cram", "fastq"],
    typer.Option("--format", case_sensitive=False, help="How the reads are written."),
]
TopUp = Annotated[
    bool,
    typer.Option(
        "--top-up", help="Where the donor is too shallow, make up the rest with synthetic fragments."
    ),
]
Aligner = Annotated[
    Literal["bwa-mem", "minimap2"] | None,
    typer.Option("--aligner", help="Realign indel and junction reads to the whole genome with this program."),
]
AlignerIndex = Annotated[
    Path | None,
    typer.Option("--aligner-index", metavar="PATH", help="Its index. By default, the reference's path."),
]
