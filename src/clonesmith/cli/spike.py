"""`clonesmith spike`."""

import json
import logging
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
    Seed,
    Threads,
    TopUp,
    VcfSample,
)
from clonesmith.cli.printing import print_table
from clonesmith.errors import InputError, UsageError

log = logging.getLogger(__name__)


def spike(
    variants: Annotated[
        list[Path],
        typer.Option(metavar="FILE", help="A VCF, a table or a BAMSurgeon file, with VAFs; repeatable."),
    ],
    outdir: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Folder for the reads, the truth and the design.")
    ] = None,
    bam: OptionalBam = None,
    reference: OptionalFasta = None,
    vcf: OptionalVcf = None,
    sample: VcfSample = None,
    donor: PreparedDonorFile = None,
    vaf: Annotated[
        list[str] | None,
        typer.Option(metavar="X", help="Give every variant this VAF (0.01 or 1%). Repeat it for a series."),
    ] = None,
    replicates: Annotated[int, typer.Option(min=1, help="Runs of each VAF, each with its own draws.")] = 1,
    depth: Annotated[float | None, typer.Option(help="Mean depth. [default: all of the donor's]")] = None,
    normal_depth: Annotated[float, typer.Option(help="Set this much aside as a matched normal.")] = 0,
    min_reads: Annotated[
        int, typer.Option(min=1, help="Fragments that count as enough in the report. None is ever forced.")
    ] = 3,
    regions: Regions = None,
    read_format: ReadFormat = "bam",
    top_up: TopUp = False,
    aligner: Aligner = None,
    aligner_index: AlignerIndex = None,
    seed: Seed = 1,
    threads: Threads = 1,
    dry_run: DryRun = False,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Add a list of variants to a BAM, each at its own allele fraction.

    With --dry-run, show each site's chance of enough reads.
    """
    if outdir is None and not dry_run:
        raise UsageError("give --outdir")

    from clonesmith.cli.donor_choice import chosen_aligner, chosen_donor
    from clonesmith.formats.listed import parse_vaf
    from clonesmith.simulate.plan import Settings
    from clonesmith.spike import run

    try:
        vafs = [round(parse_vaf("--vaf", text), 12) for text in vaf or ()]
    except InputError as error:
        raise UsageError(str(error)) from error
    spiking = run.Spiking(variants, vafs, replicates, depth, normal_depth, min_reads, seed)
    source = chosen_donor(donor, bam, vcf, reference, sample)
    outside = chosen_aligner(aligner, aligner_index, source.reference)
    settings = Settings(regions=regions, read_format=read_format, top_up=top_up, aligner=outside)
    if dry_run or outdir is None:
        runs = run.dry_run(spiking, source, settings, threads=threads)
    else:
        runs = run.spike(spiking, source, outdir, settings, threads=threads, force=force, command=sys.argv)
    _warn(runs, depth)
    if as_json:
        print(json.dumps({"min_reads": min_reads, "runs": runs}))
    elif dry_run or outdir is None:
        _print_chances(runs, min_reads)
    else:
        _print_runs(runs, outdir, min_reads)


def _warn(runs: list[dict[str, Any]], asked_depth: float | None) -> None:
    if uncovered := max(run.get("uncovered_small_variants", 0) for run in runs):
        log.warning("no read covers %d of the variants; truth/events.tsv names them", uncovered)
    thinnest = min(runs, key=lambda run: run["samples"]["tumour"]["depth"])
    used = sum(sample["depth"] for sample in thinnest["samples"].values()) / thinnest["donor_depth"]
    if asked_depth is None and used < 0.99 and thinnest["limited_by_type"] == "duplication":
        log.warning("the depth is limited by %s; --top-up keeps it whole", thinnest["limited_by"])


def _print_chances(runs: list[dict[str, Any]], min_reads: int) -> None:
    from clonesmith.formats import tables

    sites = [site for run in runs for site in run["sites"]]
    rows = ([float(f"{v:.6g}") if isinstance(v, float) else v for v in site.values()] for site in sites)
    tables.print_table(sys.stdout, list(sites[0]), rows)
    for run in runs:
        likely = sum(site["chance"] >= 0.95 for site in run["sites"])
        level = f" and a VAF of {run['vaf']:g}" if run["vaf"] else ""
        log.info(
            f"at {run['samples']['tumour']['depth']:.1f}x{level}, {likely:,} of {len(run['sites']):,} sites "
            f"have a 95% chance of {min_reads} or more fragments"
        )


def _print_runs(runs: list[dict[str, Any]], outdir: Path, min_reads: int) -> None:
    rows = [
        [
            outdir / run["folder"],
            " + ".join(f"{sample['depth']:.1f}x" for sample in run["samples"].values()),
            *(f"{run[f'supported_{kind}']:,} of {run[kind]:,}" for kind in ("small_variants", "junctions")),
        ]
        for run in runs
    ]
    enough = f"with {min_reads}+ fragments"
    print_table(["written to", "depth", f"variants {enough}", f"junctions {enough}"], rows)
