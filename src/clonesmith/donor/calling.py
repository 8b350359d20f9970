"""Calling a donor's germline with the bcftools inside pysam, when no VCF is given."""

import logging
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import pysam

from clonesmith.donor.phasing.reads import Library
from clonesmith.donor.phasing.seeking import place_at, sample_records
from clonesmith.errors import ClonesmithError, InputError
from clonesmith.formats import intervals
from clonesmith.formats.genome import UNPLACED
from clonesmith.formats.vcf_lines import FILTER, FORMAT, QUAL, read_header, read_records
from clonesmith.formats.vcf_writer import write_vcf
from clonesmith.workers import run_tasks

_PART_BYTES = 1 << 25  # of the BAM; bcftools loads a whole contig for each part
_LONG_READ = 1_000
# The pileup's options, and the least QUAL of a call.
_SHORT_READS = ("--max-depth", "1000"), 30
# BAQ does not suit long reads, most of their indels are errors, and their errors recur from read to read.
_LONG_READS = ("--no-BAQ", "--skip-indels", "--min-BQ", "5", "--max-BQ", "30"), 80
_BCFTOOLS = "import sys, pysam.bcftools as b; getattr(b, sys.argv[1])(*sys.argv[2:], catch_stdout=False)"
log = logging.getLogger(__name__)


def call_germline(
    library: Library, within: Sequence[tuple[str, int, int]] | None, folder: Path, threads: int = 1
) -> Path:
    """A VCF in `folder` of the calls everywhere, or `within` 0-based spans. Finished parts are kept."""
    source, output = library.source, folder / "called.vcf.gz"
    if output.exists():
        return output
    log.info("no VCF was given, so the germline is being called")
    folder.mkdir(parents=True, exist_ok=True)
    contigs, bam = source.header.contigs, _indexed(source.path, folder)
    with pysam.AlignmentFile(str(bam)) as reads:
        # An index need not count the reads, and that of bamtools does not.
        used = [contig for contig in range(len(contigs)) if next(reads.fetch(tid=contig), None) is not None]
    spans = intervals.merge([contigs.span(contig) for contig in used if library.reference.has(contig)])
    if within is not None:
        spans = intervals.intersect(spans, intervals.merge(contigs.place_spans(within)))
    cuts = [place_at(source, start) or 0 for start, _ in source.cut(library.records, _PART_BYTES)[1:]]
    parts = [intervals.intersect(spans, np.array([ends])) for ends in pairwise([0, *sorted(cuts), UNPLACED])]
    parts = [part for part in map(intervals.merge, parts) if len(part)]

    sample = sample_records(source, library.records)
    preset, min_quality = _LONG_READS if np.mean(sample.end - sample.start) > _LONG_READ else _SHORT_READS
    options = [*preset, "--fasta-ref", str(library.reference.respelled(folder)), str(bam)]
    task = partial(_call_part, library, parts, options, folder)
    called = list(run_tasks(task, range(len(parts)), threads, "Calling"))
    header = read_header(called[0]).lines if called else []
    records = (fields for path in called for _, fields in read_records(path))
    unfinished = folder / "unfinished.vcf.gz"
    write_vcf(
        unfinished,
        contigs,
        [line.rstrip() for line in header if line.startswith("##FORMAT")],
        source.header.samples() or ["donor"],
        (
            "\t".join([*row[:FILTER], "PASS", ".", *row[FORMAT:]])
            for row in records
            if float(row[QUAL]) >= min_quality
        ),
    )
    return unfinished.replace(output)


def _indexed(bam: Path, folder: Path) -> Path:
    """A link to the BAM, beside a link to its index or, if that is missing or older, a new one."""
    link = folder / "reads.bam"
    for path in folder.glob("reads.bam*"):
        path.unlink()
    link.symlink_to(bam.resolve())
    for index in (Path(f"{bam}.csi"), Path(f"{bam}.bai"), bam.with_suffix(".bai")):
        if index.exists() and int(index.stat().st_mtime) >= int(bam.stat().st_mtime):
            Path(f"{link}{index.suffix}").symlink_to(index.resolve())
            return link.absolute()
    try:
        pysam.index("-c", str(link.absolute()))
    except pysam.SamtoolsError as error:
        raise InputError(
            f"{bam} cannot be indexed: it is damaged or not sorted by position; sort it with `samtools sort`"
        ) from error
    return link.absolute()


def _call_part(
    library: Library, parts: list[np.ndarray], options: list[str], folder: Path, part: int
) -> Path:
    output, regions, targets = (folder.absolute() / f"{part}.{end}" for end in ("vcf", "regions", "targets"))
    if output.exists():
        return output
    # One region for each contig, since a read is piled up again for every region that it meets.
    spans = library.source.header.contigs.name_spans(parts[part])
    firsts, lasts = {name: start for name, start, _ in spans[::-1]}, {name: end for name, _, end in spans}
    for path, rows in (regions, [(name, firsts[name], end) for name, end in lasts.items()]), (targets, spans):
        path.write_text(
            "".join(f"{name}\t{start + 1}\t{end}\n" for name, start, end in rows), encoding="utf-8"
        )
    where = ["-R", str(regions), "-T", str(targets)]
    unfinished = output.with_suffix(".partial")
    _pipe(
        ["mpileup", "--ignore-RG", "--min-MQ", "20", "--annotate", "AD", *where, "-Ou", *options],
        ["call", "--multiallelic-caller", "--variants-only", "-Ov", "-o", str(unfinished), "-"],
        library.source.path,
    )
    return unfinished.replace(output)


def _pipe(pileup: list[str], call: list[str], bam: Path) -> None:
    """Run one command into the other. A pileup has a record for every base, too many to keep on disk."""
    python = [sys.executable, "-P", "-c", _BCFTOOLS]
    reading, writing = os.pipe()
    with tempfile.TemporaryFile("w+", errors="replace") as messages:
        writer = [*python, pileup[0], "-o", f"/dev/fd/{writing}", *pileup[1:]]
        with (
            subprocess.Popen(writer, pass_fds=[writing], stderr=messages) as first,
            subprocess.Popen([*python, *call], stdin=reading, stderr=messages) as second,
        ):
            os.close(reading)
            os.close(writing)
        if first.returncode or second.returncode:
            messages.seek(0)
            causes = [line.partition("stderr=")[2].strip("'\"\n") for line in messages if "stderr=" in line]
            raise ClonesmithError(
                f"bcftools could not call variants in {bam} ({' '.join(causes)[-300:] or 'it was killed'}); "
                "check the BAM and its index, or give a --vcf"
            )
