"""Verify a folder that `simulate` wrote."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pysam

from clonesmith.errors import InputError
from clonesmith.formats.genome import Contigs
from clonesmith.formats.reference import Reference
from clonesmith.reads.source import open_bam
from clonesmith.verify.conclusion import conclude
from clonesmith.verify.recount import recount
from clonesmith.verify.spectrum import count_spectrum
from clonesmith.verify.truth import Run
from clonesmith.verify.truth_folder import read_run, read_truth
from clonesmith.verify.verdict import Verdict


def verify(
    folder: Path,
    *,
    outdir: Path | None = None,
    reference: Path | None = None,
    threads: int = 1,
    report: bool = True,
) -> Verdict:
    """Recount every sample in `folder`, compare it with the truth, and write report.html in `outdir` or there.

    `reference` replaces the path that the run recorded. Without either, the spectrum is not checked.
    """
    run = read_run(folder)
    if reference is None and run.reference is not None and run.reference.is_file():
        reference = run.reference
    truth = read_truth(run, _contigs(run))
    spectrum = count_spectrum(truth, reference)
    samples = []
    for sample, path in run.files.items():
        with _as_bam(path, reference, threads) as bam:
            samples.append(recount(truth, sample, bam, threads))
    return conclude(truth, samples, spectrum, reference, (outdir or folder) if report else None)


def _contigs(run: Run) -> Contigs:
    if any(path.suffix == ".tsv" for path in run.files.values()):
        raise InputError(
            f"{run.folder} was made with --counts-only, so it has no reads to recount and needs no verifying; "
            "to check a design on reads, simulate it from a donor"
        )
    if not run.files or any(path.suffix not in (".bam", ".cram") for path in run.files.values()):
        raise InputError(f"{run.folder} has no aligned reads to recount; simulate it again as BAM or CRAM")
    for path in run.files.values():
        if not path.is_file():
            raise InputError(f"{path} is missing; put it back beside the truth folder")
    first = next(iter(run.files.values()))
    if first.suffix == ".bam":
        return open_bam(first)[0].header.contigs
    try:
        with pysam.AlignmentFile(str(first)) as cram:
            return Contigs(cram.references, cram.lengths)
    except ValueError as error:
        raise InputError(f"{first} cannot be read as CRAM; copy it again") from error


@contextmanager
def _as_bam(path: Path, reference: Path | None, threads: int) -> Iterator[Path]:
    if path.suffix == ".bam":
        yield path
        return
    if reference is None:
        raise InputError(f"{path} cannot be decoded without its reference; give it with --reference")
    with tempfile.TemporaryDirectory() as scratch:
        bam, fasta = Path(scratch) / "decoded.bam", Reference(reference, Path(scratch)).indexed_path
        try:
            options = ("-1", "-@", str(threads - 1), "-T", str(fasta), "-o", str(bam))
            pysam.view(*options, str(path.absolute()), catch_stdout=False)
        except pysam.SamtoolsError as error:
            raise InputError(f"{path} cannot be decoded with {reference}; check both files") from error
        yield bam
