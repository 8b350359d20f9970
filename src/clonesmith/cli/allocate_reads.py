"""`clonesmith allocate-reads`."""

from pathlib import Path
from typing import Annotated

import typer

from clonesmith.cli.options import Bam, OptionalFasta, OptionalVcf, Outdir, Regions, Threads, VcfSample
from clonesmith.errors import UsageError


def allocate_reads(
    bam: Bam,
    outdir: Outdir,
    share: Annotated[
        list[str] | None, typer.Option(metavar="NAME=SHARE", help="Write this share to NAME.bam; repeatable.")
    ] = None,
    design: Annotated[
        Path | None, typer.Option(metavar="YAML", help="Write a BAM for each node of its tree.")
    ] = None,
    haplotype: Annotated[
        int | None, typer.Option(min=1, max=2, help="With --design: all the reads are of this haplotype.")
    ] = None,
    vcf: OptionalVcf = None,
    reference: OptionalFasta = None,
    sample: VcfSample = None,
    regions: Regions = None,
    seed: Annotated[
        int | None, typer.Option(min=0, max=2**63 - 1, help="By default the design's, or 1.")
    ] = None,
    threads: Threads = 1,
) -> None:
    """Deal a BAM's fragments to shares, or to the nodes of a design, in windows of 1,000."""
    if bool(share) == bool(design):
        raise UsageError("give either --share NAME=SHARE or --design")
    if vcf and not reference:
        raise UsageError("--vcf needs --reference")

    from clonesmith.donor.prepare import DonorFiles
    from clonesmith.simulate.allocate import allocate_shares, allocate_to_nodes
    from clonesmith.simulate.plan import Settings

    files = DonorFiles(bam, vcf, reference, sample)
    if design:
        allocate_to_nodes(
            files, design, outdir, Settings(seed, regions), haplotype=haplotype, threads=threads
        )
    else:
        allocate_shares(
            files, _parse_shares(share or []), outdir, seed=1 if seed is None else seed, threads=threads
        )
    print(f"written to {outdir}")


def _parse_shares(texts: list[str]) -> dict[str, float]:
    shares: dict[str, float] = {}
    for text in texts:
        name, _, value = (part.strip() for part in text.rpartition("="))
        if not name or name.lower() in map(str.lower, shares):
            raise UsageError(f"--share {text}: give each share a name of its own, as in a=0.3")
        try:
            shares[name] = float(value)
        except ValueError:
            raise UsageError(f"--share {text}: {value!r} is not a number; write it as in a=0.3") from None
    return shares
