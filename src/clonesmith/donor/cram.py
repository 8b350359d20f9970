"""A CRAM donor, decoded once to a BAM."""

import os
from pathlib import Path

import pysam

from clonesmith.errors import InputError
from clonesmith.formats.genome import Contigs
from clonesmith.formats.reference import Reference


def is_cram(path: Path) -> bool:
    with open(path, "rb") as file:
        return file.read(4) == b"CRAM"


def decode_cram(cram: Path, fasta: Path | None, folder: Path) -> Path:
    """A BAM in `folder`, which is not made again if it is there."""
    if fasta is None:
        raise InputError(f"{cram} is a CRAM file; give its --reference")
    decoded, unfinished, source = folder / "donor.bam", folder / "donor.bam.partial", str(cram.absolute())
    if decoded.exists():
        return decoded
    os.environ["REF_PATH"] = os.devnull  # else htslib may look for a missing contig on the internet
    failure = InputError(f"{cram} cannot be decoded: it is truncated, or {fasta} is not its reference")
    pysam.set_verbosity(0)
    try:
        with pysam.AlignmentFile(source, check_sq=False) as file:
            contigs = Contigs(file.references, file.lengths)
    except (OSError, ValueError) as error:
        raise failure from error
    if not len(contigs):
        raise InputError(f"{cram} has no contigs; align its reads first")
    link = Reference(fasta, folder, contigs).respelled(folder / "cram")
    try:
        pysam.quickcheck(source)
        pysam.view("--no-PG", "-b", "-1", "-T", str(link), "-o", str(unfinished), source, catch_stdout=False)
    except pysam.SamtoolsError as error:
        raise failure from error
    return unfinished.replace(decoded)
