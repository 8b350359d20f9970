"""A sample's finished BAM as CRAM or as FASTQ, through the samtools inside pysam."""

import os
from pathlib import Path
from typing import Any

import pysam
from xopen import xopen

from clonesmith.errors import ClonesmithError
from clonesmith.formats.checksums import sha256
from clonesmith.formats.outputs import safe_name
from clonesmith.formats.reference import Reference
from clonesmith.reads.source import open_bam

_CARRIED = "RX,QX,MM,ML"  # UMIs and base modifications, which no aligner can find again


def convert(bam: Path, read_format: str, reference: Reference, scratch: Path, threads: int) -> dict[str, Any]:
    """Replace a BAM and its index, and describe what takes their place."""
    bam, scratch, workers = bam.absolute(), scratch.absolute(), ["-@", str(threads - 1)]
    try:
        described = (
            _as_cram(bam, reference, workers) if read_format == "cram" else _as_fastq(bam, scratch, workers)
        )
    except pysam.SamtoolsError as error:
        cause = str(error.value).strip().rpartition("stderr=")[2].splitlines()
        raise ClonesmithError(
            f"cannot write {bam.stem} as {read_format.upper()}: {' '.join(cause[:1])}"
        ) from error
    for suffix in ("", ".bai", ".csi"):
        Path(f"{bam}{suffix}").unlink(missing_ok=True)
    return described


def _as_cram(bam: Path, reference: Reference, workers: list[str]) -> dict[str, Any]:
    cram = bam.with_suffix(".cram")
    os.environ["REF_PATH"] = os.devnull  # else htslib may look for a missing contig on the internet
    options = "cram,version=3.0,store_md=1,store_nm=1" + (
        "" if reference.is_spelled_alike() else ",embed_ref=2"
    )
    fasta = [
        "-T",
        str(
            reference.path.absolute() if reference.path == reference.indexed_path else reference.indexed_path
        ),
    ]
    pysam.view(
        "--no-PG",
        *workers,
        "-O",
        options,
        *fasta,
        "--write-index",
        "-o",
        str(cram),
        str(bam),
        catch_stdout=False,
    )
    return {"file": cram.name, "sha256": sha256(cram)}


def _as_fastq(bam: Path, scratch: Path, workers: list[str]) -> dict[str, Any]:
    """Collating sorts by a hash of the names, which puts mates together and shuffles the pairs."""
    folder = scratch / f"{bam.stem}.groups"
    folder.mkdir(exist_ok=True)
    collated, ungrouped = folder / "collated.bam", folder / "ungrouped.bam"
    pysam.collate(
        "--no-PG",
        *workers,
        "-l",
        "1",
        "-o",
        str(collated),
        str(bam),
        str(folder / "part"),
        catch_stdout=False,
    )
    groups = [group["ID"] for group in open_bam(bam)[0].header.entries("@RG")]
    parts = {groups[0]: collated}
    if len(groups) > 1:
        pattern = str(folder).replace("%", "%%") + "/%#.bam"
        pysam.split(
            "--no-PG",
            *workers,
            "--output-fmt",
            "bam,level=1",
            "-u",
            str(ungrouped),
            "-f",
            pattern,
            str(collated),
        )
        parts = {group: folder / f"{number}.bam" for number, group in enumerate(groups)} | {
            "no-read-group": ungrouped
        }
    files, orphans = {}, 0
    for group, part in parts.items():
        kinds = {"-1": "R1", "-2": "R2", "-s": "orphans", "-0": "single"}
        paths = {
            flag: bam.with_name(f"{bam.stem}.{safe_name(group)}_{kind}.fastq.gz")
            for flag, kind in kinds.items()
        }
        outputs = [word for pair in paths.items() for word in map(str, pair)]
        pysam.fastq(*workers, "-n", "-T", _CARRIED, *outputs, str(part))
        part.unlink()
        for flag, path in paths.items():
            with xopen(path, "rb", threads=0) as text:
                reads = sum(block.count(b"\n") for block in iter(lambda: text.read(1 << 20), b"")) // 4
            if reads:
                files[path.name] = {"read_group": group, "reads": reads, "sha256": sha256(path)}
            else:
                path.unlink()
            orphans += reads * (flag == "-s")
    return {"files": files, "orphans": orphans}
