"""Checking a donor's files, and labelling it. Nothing here depends on a seed."""

import hashlib
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from clonesmith.donor.cram import decode_cram, is_cram
from clonesmith.donor.depth import covered_regions, infer_sex
from clonesmith.donor.label_open import label_open
from clonesmith.donor.label_tile import INSERT_BIN, NEAR, TileLabeller
from clonesmith.donor.labelled import Donor
from clonesmith.donor.phasing.reads import Library, join_by_reads
from clonesmith.donor.phasing.seeking import sample_records
from clonesmith.donor.phasing.sets import Phasing
from clonesmith.errors import InputError
from clonesmith.formats import intervals
from clonesmith.formats.arrays import Arrays, load_arrays, save_arrays
from clonesmith.formats.checksums import sampled_sha256, sha256
from clonesmith.formats.germline import Germline, read_germline
from clonesmith.formats.reference import Reference
from clonesmith.reads import _records, flags
from clonesmith.reads.batch import Batch
from clonesmith.reads.record import Record
from clonesmith.reads.source import BamSource, Extent, open_bam, unsorted
from clonesmith.workers import run_tasks

_SITES_CHECKED, _READS_CHECKED = 40, 10
Inputs = dict[str, dict[str, Any]]  # by option, each file's path and checksum


@dataclass(frozen=True)
class DonorFiles:
    """Without a VCF the germline is called. Without a reference too, no fragment has haplotype evidence."""

    bam: Path
    vcf: Path | None = None
    reference: Path | None = None
    sample: str | None = None  # the VCF's column, if the BAM's sample name does not settle it
    # With a reference and no VCF, where the germline is called: (contig, 0-based start, end); None is everywhere.
    call_within: tuple[tuple[str, int, int], ...] | None = None

    def paths(self) -> list[Path]:
        return [path for path in (self.bam, self.vcf, self.reference) if path is not None]


@dataclass(frozen=True)
class CheckedDonor:
    """A donor's files, open and known to agree, before any pass over the reads."""

    files: DonorFiles
    source: BamSource
    records: Extent
    reference: Reference | None
    germline: Germline

    def library(self) -> Library:
        assert self.reference is not None
        return Library(self.source, self.records, self.reference)


def check_donor(files: DonorFiles, folder: Path) -> CheckedDonor:
    """Open the files; `folder` takes a missing FASTA index, and the BAM that a CRAM is decoded to."""
    bam = decode_cram(files.bam, files.reference, folder) if is_cram(files.bam) else files.bam
    source, records = open_bam(bam)
    samples = source.header.samples()
    if len(samples) > 1:
        raise InputError(
            f"{files.bam} holds several samples ({', '.join(samples[:10])}); keep one with `samtools view -r`"
        )
    if records[0] >= records[1] or not len(some := sample_records(source, records)):
        raise InputError(f"{files.bam} has no reads")
    if files.reference:
        with source.decoding():  # a Record trusts its tags
            _records.scan_tags(some.data, some.offsets)
        _check_bases(files.bam, some)
    contigs, germline = source.header.contigs, Germline.empty()
    reference = Reference(files.reference, folder, contigs) if files.reference else None
    if files.vcf and reference:
        sample = files.sample or next(iter(samples), None)
        germline = read_germline(files.vcf, contigs, sample, insist=files.sample is not None)
        check_alleles(files.vcf, germline, reference)
    return CheckedDonor(files, source, records, reference, germline)


def _check_bases(bam: Path, sample: Batch) -> None:
    """A substitution finds nothing to change in a read whose bases are `*` or `=`."""
    rows = np.flatnonzero((sample.flag & (flags.UNMAPPED | flags.NOT_PRIMARY)) == 0)
    bases = [Record(sample.raw(row)).bases for row in rows[:: len(rows) // _READS_CHECKED + 1].tolist()]
    if any(b"=" in each for each in bases):
        raise InputError(
            f"{bam} has = in place of bases that match the reference; give the file from before `samtools calmd -e`"
        )
    if bases and not any(bases):
        raise InputError(f"{bam} has alignments without their bases; give a file that still has them")


def check_alleles(vcf: Path, germline: Germline, reference: Reference) -> None:
    """A VCF of another build often has no contig lengths to give it away, but its REF alleles do."""
    known, wrong = 0, []
    for site in range(0, len(germline), len(germline) // _SITES_CHECKED + 1):
        place, ref = int(germline.places[site]), germline.alleles(site)[0]
        bases = reference.fetch(place, place + len(ref))
        known += b"N" not in bases
        if b"N" not in bases and bases != ref:
            wrong.append(
                f"{reference.contigs.position_text(place)} is {ref[:20].decode()}, not {bases[:20].decode()}"
            )
    if len(wrong) > known / 10:
        raise InputError(
            f"{vcf} does not match {reference.path}: its REF at {wrong[0]}; give a VCF of the same genome build"
        )


def called_vcf(checked: CheckedDonor, folder: Path, threads: int = 1) -> Path:
    """The donor's germline as bcftools calls it, kept in `folder`."""
    from clonesmith.donor.calling import call_germline

    return call_germline(checked.library(), checked.files.call_within, folder / "calls", threads)


def given_or_called(checked: CheckedDonor, folder: Path, threads: int = 1) -> Germline:
    if checked.files.vcf or checked.files.call_within == ():
        return checked.germline
    return read_germline(called_vcf(checked, folder, threads), checked.source.header.contigs, None)


def settle_germline(checked: CheckedDonor, folder: Path, threads: int = 1) -> CheckedDonor:
    """The donor with its germline called, if no VCF was given, and with the phase sets joined that reads link."""
    files, contigs, settled = checked.files, checked.source.header.contigs, folder / "phased-germline"
    if checked.reference is None or (files.vcf is None and files.call_within == ()):
        return checked
    if settled.exists():
        return replace(checked, germline=Germline(**load_arrays(settled)))
    folder.mkdir(parents=True, exist_ok=True)
    seen = checked if files.vcf else _screened(checked, folder)
    phasing = Phasing.of(given_or_called(seen, folder, threads))
    germline = join_by_reads(phasing, contigs, [seen.library()], threads).as_germline()
    save_arrays(settled, germline.arrays())
    return replace(checked, germline=germline)


def _screened(checked: CheckedDonor, folder: Path) -> CheckedDonor:
    """If calling is confined, the donor cut down to the reads and places there that can give a call."""
    from clonesmith.donor.screening import screen

    if checked.files.call_within is None:
        return checked
    contigs = checked.source.header.contigs
    spans = intervals.merge(contigs.place_spans(checked.files.call_within))
    excerpt, suspects = screen(checked.library(), spans, folder / "excerpt.bam")
    files = replace(checked.files, call_within=contigs.name_spans(suspects))
    return replace(checked, files=files, source=excerpt.source, records=excerpt.records)


def label_donor(
    checked: CheckedDonor, folder: Path, threads: int = 1, tile_bytes: int | None = None
) -> Donor:
    """Label every record, keeping the parts in `folder`. Parts that are already there are not made again."""
    checked = settle_germline(checked, folder, threads)
    source = checked.source
    extents = source.cut(checked.records, tile_bytes) if tile_bytes else source.tiles(checked.records)
    labeller = TileLabeller(source, checked.germline, checked.reference, np.empty(0, np.int64))
    parts = folder / "labels"
    summaries = _label_tiles(labeller, extents, parts, threads)
    if len(strays := find_strays(summaries)):
        parts = folder / "labels-with-strays"
        summaries = _label_tiles(replace(labeller, strays=strays), extents, parts, threads)
    return gather_labels(labeller, extents, summaries, parts, describe_inputs(checked))


def find_strays(summaries: list[Arrays]) -> np.ndarray:
    """If there are any, their primaries in other tiles were taken for closed, and labelling must be repeated."""
    strays = np.unique(np.concatenate([summary["strays"] for summary in summaries]))
    return strays if len(summaries) > 1 else strays[:0]


def gather_labels(
    labeller: TileLabeller, extents: list[Extent], summaries: list[Arrays], parts: Path, inputs: Inputs
) -> Donor:
    """Finish the labelling from every tile's parts, without the reads."""
    source, germline = labeller.source, labeller.germline
    places, counts, evidence = (np.array([summary[name] for summary in summaries]) for name in _TABULATED)
    backwards = np.flatnonzero(places[1:, 0] < places[:-1, 1])
    if len(backwards):
        raise unsorted(source, f"record {counts[: backwards[0] + 1, 0].sum() + 1:,}")
    families = evidence[:, 0].copy()

    def store_open(tile: int, labels: Arrays) -> None:
        families[tile] += labels["leads"].sum()
        save_arrays(parts / f"{tile}.open", labels)

    waiting = (load_arrays(parts / f"{tile}.waiting") for tile in range(len(extents)))
    totals = evidence.sum(axis=0) + label_open(waiting, counts[:, 1].sum(), len(extents), parts, store_open)
    tiles = {"extent": np.array(extents), "start": places[:, 0], "reach": places[:, 2:], "families": families}
    save_arrays(
        parts / "tiles", tiles | dict(zip(("records", "open", "checksum", "bases"), counts.T, strict=True))
    )
    save_arrays(parts / "germline", germline.arrays())

    inserts = np.zeros(NEAR * 2 // INSERT_BIN + 1, np.int64)
    for summary in summaries:
        inserts[: len(summary["inserts"])] += summary["inserts"]
    checksum = {"tiles_sha256": hashlib.sha256(counts[:, 2].tobytes()).hexdigest()}
    facts: dict[str, Any] = {
        "records": int(counts[:, 0].sum()),
        "families": int(totals[0]),
        "evidence_share": float(totals[1] / totals[0]),
        "conflict_rate": float(totals[3] / max(totals[2], 1)),
        "longest_proper_insert": INSERT_BIN * int(np.cumsum(inserts).searchsorted(0.999 * inserts.sum()) + 1),
        "inputs": inputs | {"bam": inputs["bam"] | checksum},
    }
    donor = Donor(source, labeller.reference, facts, lambda name: load_arrays(parts / name))
    used = np.unique(np.concatenate([summary["contigs"] for summary in summaries]))
    whole = np.array([donor.contigs.span(contig) for contig in used.tolist()], np.int64).reshape(-1, 2)
    covered = intervals.intersect(covered_regions(donor.coverage, places[:, 0].tolist()), whole)
    save_arrays(parts / "regions", {"covered": covered, "contigs": used})
    facts["sex"] = infer_sex(donor.contigs, covered, donor.bases_in, germline)
    return donor


_TABULATED = ("places", "counts", "evidence")


def _label_tiles(labeller: TileLabeller, extents: list[Extent], parts: Path, threads: int) -> list[Arrays]:
    parts.mkdir(parents=True, exist_ok=True)
    return list(
        run_tasks(partial(label_tile, labeller, extents, parts), range(len(extents)), threads, "Labelling")
    )


def label_tile(labeller: TileLabeller, extents: list[Extent], parts: Path, tile: int) -> Arrays:
    if not (parts / f"{tile}.summary").exists():  # it is written last
        for name, arrays in labeller.label(tile, extents[tile]).items():
            save_arrays(parts / f"{tile}.{name}", arrays)
    return load_arrays(parts / f"{tile}.summary")


def describe_inputs(checked: CheckedDonor) -> Inputs:
    files = checked.files
    digests: Inputs = {"bam": {"bytes": checked.source.path.stat().st_size}}
    if files.vcf:
        digests["vcf"] = {"sha256": sha256(files.vcf)}
    if files.reference:
        digests["reference"] = {"sampled_sha256": sampled_sha256(files.reference)}
    return {name: {"path": str(getattr(files, name).absolute())} | digest for name, digest in digests.items()}
