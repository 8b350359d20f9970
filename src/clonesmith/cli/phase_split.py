"""`clonesmith phase-split`."""

import json

from clonesmith.cli.options import Bam, Fasta, Json, OptionalVcf, Outdir, Seed, SexOption, Threads, VcfSample
from clonesmith.cli.prepare import describe_evidence


def phase_split(
    bam: Bam,
    reference: Fasta,
    outdir: Outdir,
    vcf: OptionalVcf = None,
    sample: VcfSample = None,
    sex: SexOption = None,
    seed: Seed = 1,
    threads: Threads = 1,
    as_json: Json = False,
) -> None:
    """Split a BAM into one file for each contig and haplotype."""
    from clonesmith.donor import split
    from clonesmith.donor.prepare import DonorFiles

    facts = split.phase_split(
        DonorFiles(bam, vcf, reference, sample), outdir, seed=seed, sex=sex, threads=threads
    )
    print(json.dumps(facts) if as_json else f"{describe_evidence(facts)}\nwritten to {outdir}")
