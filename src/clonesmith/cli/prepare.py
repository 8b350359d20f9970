"""`clonesmith prepare`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from clonesmith.cli.options import Bam, Fasta, Json, OptionalVcf, Threads, VcfSample


def prepare(
    bam: Bam,
    reference: Fasta,
    output: Annotated[Path, typer.Option(metavar="DONOR", help="The file to write, for `simulate --donor`.")],
    vcf: OptionalVcf = None,
    sample: VcfSample = None,
    threads: Threads = 1,
    as_json: Json = False,
) -> None:
    """Label a donor once, to simulate from it many times."""
    from clonesmith.donor import stored
    from clonesmith.donor.prepare import DonorFiles

    facts = stored.prepare(DonorFiles(bam, vcf, reference, sample), output, threads=threads)
    print(json.dumps(facts) if as_json else f"{describe_evidence(facts)}\nwritten to {output}")


def describe_evidence(facts: dict[str, Any]) -> str:
    return (
        f"{facts['records']:,} records in {facts['families']:,} fragments (duplicates counted once); {facts['sex']}\n"
        f"assigned by evidence: {facts['evidence_share']:.1%}; the rest by a coin\n"
        f"conflicts: {facts['conflict_rate']:.2%} of the fragments with evidence show both haplotypes"
    )
