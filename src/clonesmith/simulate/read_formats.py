"""A sample's finished BAM as CRAM or as FASTQ."""

import os
from pathlib import Path
from typing import Any

import pysam

from clonesmith.errors import ClonesmithError
from clonesmith.formats.checksums import sha256
from clonesmith.formats.reference import Reference
from clonesmith.reads.fastq import write_fastq


def convert(bam: Path, read_format: str, reference: Reference, scratch: Path, threads: int) -> dict[str, Any]:
    """Replace a BAM and its index, and describe what takes their place."""
    bam = bam.absolute()
    described = (
        _as_cram(bam, reference, threads) if read_format == "cram" else _as_fastq(bam, scratch, threads)
    )
    for suffix in ("", ".bai", ".csi"):
        Path(f"{bam}{suffix}").unlink(missing_ok=True)
    return described


def _as_cram(bam: Path, reference: Reference, threads: int) -> dict[str, Any]:
    cram = bam.with_suffix(".cram")
    os.environ["REF_PATH"] = os.devnull  # else htslib may look for a missing contig on the internet
    layout = "cram,version=3.0,store_md=1,store_nm=1" + (
        "" if reference.is_spelled_alike() else ",embed_ref=2"
    )
    options = ["--no-PG", "-@", str(threads - 1), "-O", layout, "-T", str(reference.indexed_path.absolute())]
    try:
        pysam.view(*options, "--write-index", "-o", str(cram), str(bam), catch_stdout=False)
    except pysam.SamtoolsError as error:
        cause = str(error.value).strip().rpartition("stderr=")[2].splitlines()
        raise ClonesmithError(f"cannot write {bam.stem} as CRAM: {' '.join(cause[:1])}") from error
    return {"file": cram.name, "sha256": sha256(cram)}


def _as_fastq(bam: Path, scratch: Path, threads: int) -> dict[str, Any]:
    written = write_fastq(bam, scratch, threads)
    files = {
        file.path.name: {
            "read_group": file.read_group,
            "reads": file.reads,
            "sha256": file.digest.hexdigest(),
        }
        for file in written
    }
    return {"files": files, "orphans": sum(file.reads for file in written if file.kind == "orphans")}
