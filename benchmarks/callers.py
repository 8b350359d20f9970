"""Accuracy and CPU time of the baseline callers and of counts-only simulation. Needs bcftools.

    python benchmarks/callers.py DONOR

DONOR is a folder from tiled_donor.py or `make-donor`, at least 50x deep. Imports are left out of our times.
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

from clonesmith.baselines.copy_number import call_copy_number
from clonesmith.baselines.snv_caller import call_snvs
from clonesmith.donor.prepare import DonorFiles
from clonesmith.formats.caller_vcf import read_caller_vcf
from clonesmith.formats.pyclone import read_counts
from clonesmith.formats.snp_counts import read_snps
from clonesmith.simulate.counts_only.run import simulate_counts
from clonesmith.simulate.plan import Settings
from clonesmith.simulate.run import simulate
from clonesmith.tumour.design import Depth
from clonesmith.tumour.recipes.cohorts import random_design
from clonesmith.tumour.recipes.presets import preset_design

COHORT, COHORT_SEED = 20, 3  # the copy-number caller was tuned on the presets and on seed 1


def timed(function, *arguments, **options):
    def used():
        return sum(
            sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
        )

    start = used()
    return function(*arguments, **options), used() - start


def passing(vcf):
    calls = read_caller_vcf(vcf).variants.query("filter == 'PASS'")
    return calls[calls["ref"].str.len() * calls["alt"].str.len() == 1].set_index(
        ["contig", "position", "alt"]
    )


def on_reads(donor, folder):
    design = preset_design("linear")
    for clone in design.clones:  # a duplication would cost depth
        clone.events = [event for event in clone.events if event.type != "svs"]
    design.depth = Depth(tumour=28, normal=20)
    reference, settings = donor / "ref.fa", Settings(regions=donor / "region.bed")
    simulate(design, DonorFiles(donor / "donor.bam", donor / "germline.vcf.gz", reference), folder, settings)
    tumour, normal, vcf = folder / "tumour.bam", folder / "normal.bam", folder / "calls.vcf.gz"
    _, ours = timed(call_snvs, {"tumour": tumour}, normal, reference, vcf)
    pileup = [
        "bcftools",
        "mpileup",
        "--no-BAQ",
        "-I",
        "-Ou",
        "-o",
        "/dev/null",
        "-f",
        reference,
        tumour,
        normal,
    ]
    _, theirs = timed(subprocess.run, pileup, check=True, stderr=subprocess.DEVNULL)
    truth, calls = passing(folder / "truth/somatic.vcf.gz"), passing(vcf)
    found = truth.index.isin(calls.index)
    print(f"SNV caller: {ours:.1f} s; bcftools mpileup alone: {theirs:.1f} s")
    print(
        f"  recall {found.mean():.3f}, or {found[truth['alt_count'] >= 3].mean():.3f} from three fragments; "
        f"{len(calls) - found.sum()} of {len(calls)} calls are false"
    )

    simulate_counts(design, reference, folder / "counts", settings)
    in_reads, drawn = (passing(each / "truth/truth.scoring.vcf") for each in (folder, folder / "counts"))
    vafs = [
        (each["alt_count"] / each.eval("ref_count + alt_count")).to_numpy(float) for each in (in_reads, drawn)
    ]
    test = stats.ks_2samp(*vafs)
    print(
        f"VAFs in reads and in counts: means {vafs[0].mean():.3f} and {vafs[1].mean():.3f}, "
        f"KS distance {test.statistic:.3f}, p {test.pvalue:.2f}"
    )


def on_counts(depth, folder):
    rows = []
    for number in range(1, COHORT + 1):
        design = random_design(number, seed=COHORT_SEED)
        design.depth = Depth(tumour=depth, normal=32)
        _, simulating = timed(simulate_counts, design, "GRCh38", folder, autosomes_only=True, force=True)
        snps, counts = read_snps(folder / "snps.tsv.gz")["tumour"], read_counts(folder / "counts.tsv")
        calls, calling = timed(call_copy_number, snps)
        if not calls.purity_known:  # as in a study
            calls = call_copy_number(snps, vafs=(counts.alt[:, 0], (counts.alt + counts.ref)[:, 0]))
        truth = pd.read_csv(folder / "truth/battenberg.tumour.txt", sep="\t")
        ploidy = np.average(truth["ntot"], weights=truth["endpos"] - truth["startpos"])
        rows.append(
            [abs(calls.ploidy - ploidy) < 0.2, abs(calls.purity - counts.purity[0]), simulating, calling]
        )
    right, misses, simulating, calling = np.array(rows).T
    print(
        f"Copy number at {depth}x: ploidy within 0.2 in {right.sum():.0f} of {COHORT}, purity within 0.05 in "
        f"{(misses <= 0.05).sum()}; {calling.mean():.2f} s, after {simulating.mean():.2f} s to simulate"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        on_reads(Path(sys.argv[1]), Path(scratch, "reads"))
        for depth in (8, 32, 128):
            on_counts(depth, Path(scratch, "counts"))
