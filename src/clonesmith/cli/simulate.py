"""`clonesmith simulate`."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from clonesmith.cli.options import (
    Aligner,
    AlignerIndex,
    DryRun,
    Force,
    Json,
    OptionalBam,
    OptionalFasta,
    OptionalVcf,
    PreparedDonorFile,
    ReadFormat,
    Regions,
    Threads,
    TopUp,
    VcfSample,
)
from clonesmith.errors import UsageError


def simulate(
    design: Annotated[Path, typer.Option(metavar="YAML", help="The tumour to make.")],
    outdir: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Folder for the reads and the truth.")
    ] = None,
    bam: OptionalBam = None,
    vcf: OptionalVcf = None,
    reference: OptionalFasta = None,
    donor: PreparedDonorFile = None,
    counts_only: Annotated[
        bool,
        typer.Option("--counts-only", help="Draw read counts, logR and BAF, with no donor and no reads."),
    ] = False,
    genome: Annotated[
        str | None,
        typer.Option(
            metavar="BUILD", help="With --counts-only and no --reference: GRCh37 or GRCh38. [default: GRCh38]"
        ),
    ] = None,
    sample: VcfSample = None,
    regions: Regions = None,
    signatures: Annotated[
        list[Path] | None, typer.Option(metavar="TABLE", help="SBS96, DBS78 or ID83 signatures; repeatable.")
    ] = None,
    replication_timing: Annotated[
        Path | None, typer.Option(metavar="TRACK", help="bedGraph, wig or bigWig; higher is earlier.")
    ] = None,
    weights: Annotated[
        list[Path] | None,
        typer.Option(metavar="TRACK", help="Relative mutation rates by position; repeatable."),
    ] = None,
    depth_fraction: Annotated[
        float, typer.Option(min=0, max=1, help="Keep this share of every sample: a subset of the full run.")
    ] = 1.0,
    read_format: ReadFormat = "bam",
    top_up: TopUp = False,
    aligner: Aligner = None,
    aligner_index: AlignerIndex = None,
    seed: Annotated[
        int | None, typer.Option(min=0, max=2**63 - 1, help="Overrides the design's seed.")
    ] = None,
    threads: Threads = 1,
    dry_run: DryRun = False,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Make a tumour, its matched normal and their truth from a normal BAM."""
    if not depth_fraction > 0:
        raise UsageError("--depth-fraction must be above 0")
    if counts_only and (bam or vcf or donor or sample):
        raise UsageError("--counts-only uses no donor; leave out --bam, --vcf, --sample and --donor")
    if counts_only and (top_up or aligner or read_format != "bam"):
        raise UsageError("--counts-only writes no reads; leave out --format, --top-up and --aligner")
    if genome and (reference or not counts_only):
        raise UsageError("--genome goes with --counts-only, in place of --reference")
    if outdir is None and not dry_run:
        raise UsageError("give --outdir")

    from clonesmith.cli.donor_choice import chosen_aligner, chosen_donor
    from clonesmith.simulate import run
    from clonesmith.simulate.plan import Settings
    from clonesmith.tumour.host import MutationInputs

    source = None if counts_only else chosen_donor(donor, bam, vcf, reference, sample)
    mutations = MutationInputs(tuple(signatures or ()), replication_timing, tuple(weights or ()))
    outside = chosen_aligner(aligner, aligner_index, source.reference if source else None)
    settings = Settings(seed, regions, depth_fraction, mutations, read_format, top_up, outside)
    if source is None:
        from clonesmith.simulate.counts_only import run as counts

        build = reference or genome or "GRCh38"
        if dry_run or outdir is None:
            summary = counts.summary(counts.plan_counts(design, build, settings))
        else:
            summary = counts.simulate_counts(design, build, outdir, settings, force=force, command=sys.argv)
    elif dry_run or outdir is None:
        summary = run.dry_run(design, source, settings, threads=threads)
    else:
        summary = run.simulate(
            design, source, outdir, settings, threads=threads, force=force, command=sys.argv
        )
    print(json.dumps(summary) if as_json else describe(summary, None if dry_run else outdir))


def describe(summary: dict[str, Any], outdir: Path | None) -> str:
    has_donor = "donor_depth" in summary
    source = f"donor: {summary['donor_depth']:.1f}x" if has_donor else "counts only,"
    lines = [
        f"{source} over {summary['region_bases']:,} bases, {summary['sex']}",
        f"clones: {summary['clones']:,}; small variants: {summary['small_variants']:,}; "
        f"junctions: {summary['junctions']:,}",
    ]
    for name, sample in summary["samples"].items():
        lines.append(f"{name}: {sample['depth']:.1f}x")
        if has_donor:
            most = int(sample["most_depth"] * 10 + 1e-6) / 10  # rounded down, so that it can be asked for
            lines[-1] += f" (the donor allows {most:g}x)"
        if "orphans" in sample:
            lines[-1] += f"; {sample['orphans']:,} reads without their mate"
    if has_donor:
        lines.append(f"depth is limited by {summary['limited_by']}")
    lines.append(
        f"written to {outdir}, with the truth in {outdir / 'truth'}" if outdir else "nothing was written"
    )
    return "\n".join(lines)
