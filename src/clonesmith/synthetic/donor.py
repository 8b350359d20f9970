"""Make a synthetic donor's folder."""

import struct
import tempfile
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from operator import attrgetter
from pathlib import Path

import deflate
import numpy as np
import pysam

from clonesmith.errors import InputError, UsageError
from clonesmith.formats import intervals
from clonesmith.formats.bed import read_bed
from clonesmith.formats.contigs import contig_key
from clonesmith.formats.genome import CONTIG_SHIFT, POSITION_MASK, Contigs
from clonesmith.formats.outputs import refuse_to_overwrite, staged_folder
from clonesmith.formats.reference import Reference
from clonesmith.synthetic.genome import BASES, BLOCK, random_bases, random_germline, small_genome
from clonesmith.synthetic.germline import Germline, read_germline, without_overlaps, write_germline
from clonesmith.synthetic.library import UNMAPPED_PAIRS, Library, Sequencing
from clonesmith.synthetic.records import READ_GROUP

SAMPLE = "donor"
_BASES_PER_BATCH = 4_000_000
_FASTA_LINE = 50  # divides BLOCK
_PLACE = attrgetter("place")


@dataclass(frozen=True, slots=True)
class Genome:
    """What a donor is made from. A reference or VCF left out is drawn at random."""

    reference: Path | None = None
    vcf: Path | None = None
    regions: Path | None = None
    size: int = 1_000_000  # of a drawn reference
    sex: str = "female"


@dataclass(frozen=True, slots=True)
class DonorFiles:
    bam: Path
    reference: Path
    vcf: Path
    regions: Path
    haplotypes: Path  # written only on request

    @classmethod
    def within(cls, folder: Path) -> "DonorFiles":
        names = ("donor.bam", "ref.fa", "germline.vcf.gz", "region.bed", "haplotypes.tsv")
        return cls(*(folder / name for name in names))


def make_donor(
    outdir: Path,
    genome: Genome | None = None,
    sequencing: Sequencing | None = None,
    *,
    seed: int = 1,
    haplotypes: bool = False,
) -> DonorFiles:
    """Write donor.bam, ref.fa, germline.vcf.gz and region.bed, with their indexes.

    With `haplotypes`, haplotypes.tsv gives each pair's haplotype (0 if it has none) and the pair that it
    duplicates, or else itself.
    """
    genome, sequencing = genome or Genome(), sequencing or Sequencing()
    if genome.reference is None and (genome.vcf or genome.regions):
        raise UsageError("--vcf and --regions need the --reference that they refer to")
    if sequencing.insert_size < sequencing.read_length:
        raise UsageError("--insert-size is below --read-length; raise it")
    inputs, final = [genome.reference, genome.vcf, genome.regions], DonorFiles.within(outdir)
    refuse_to_overwrite([final.bam, final.reference, final.vcf, final.regions], inputs)
    bases_rng, variants_rng, reads_rng = np.random.default_rng(seed).spawn(3)
    with staged_folder(outdir, inputs) as staging, tempfile.TemporaryDirectory() as scratch:
        files = DonorFiles.within(staging)
        if genome.reference is None:
            drawn = small_genome(genome.size, male=genome.sex == "male")
            _write_fasta(
                files.reference, drawn, lambda contig: random_bases(drawn.lengths[contig], bases_rng)
            )
        reference = Reference(genome.reference or files.reference, Path(scratch))
        contigs = reference.contigs
        ploidies = [_ploidy(name, genome.sex) for name in contigs.names]
        sequenced, regions = _territory(reference, genome.regions, ploidies, sequencing.longest_insert)
        variants = _germline(genome.vcf, reference, sequenced, ploidies, variants_rng)
        if genome.reference is not None:
            _write_fasta(files.reference, contigs, lambda contig: _blocks(reference, *contigs.span(contig)))
        write_germline(files.vcf, contigs, SAMPLE, variants)
        with open(files.regions, "w") as bed:
            for start, end in regions.tolist():
                bed.write(f"{contigs.locate(start)[0]}\t{start & POSITION_MASK}\t{end & POSITION_MASK}\n")
        with open(files.haplotypes, "w") if haplotypes else nullcontext() as table:
            library = Library(sequencing, reads_rng, table)
            step = min(BLOCK, max(1, int(_BASES_PER_BATCH / sequencing.depth)))
            spans = [
                (at, min(at + step, end))
                for start, end in sequenced.tolist()
                for at in range(start, end, step)
            ]
            batches = _sorted_records(
                library, reference, spans, variants, ploidies, sequencing.longest_insert
            )
            _write_bam(files.bam, contigs, batches)
    return final


def _ploidy(contig: str, sex: str) -> int:
    return ({"X": 1, "Y": 1} if sex == "male" else {"Y": 0}).get(contig_key(contig), 2)


def _blocks(reference: Reference, start: int, end: int) -> Iterator[bytes]:
    return (reference.fetch(at, min(at + BLOCK, end)) for at in range(start, end, BLOCK))


def _write_fasta(path: Path, contigs: Contigs, blocks_of: Callable[[int], Iterable[bytes]]) -> None:
    with open(path, "wb") as fasta:
        for contig, name in enumerate(contigs.names):
            fasta.write(f">{name}\n".encode())
            for block in blocks_of(contig):
                fasta.writelines(
                    block[at : at + _FASTA_LINE] + b"\n" for at in range(0, len(block), _FASTA_LINE)
                )
    pysam.faidx(str(path))


def _territory(
    reference: Reference, bed: Path | None, ploidies: list[int], margin: int
) -> tuple[np.ndarray, np.ndarray]:
    """Where fragments begin, and where that gives full depth."""
    contigs = reference.contigs
    present = intervals.merge([contigs.span(contig) for contig, ploidy in enumerate(ploidies) if ploidy])
    asked = present if bed is None else intervals.merge(contigs.place_intervals(read_bed(bed)))
    known = [np.empty((0, 2), np.int64)]
    widening = np.array([-margin, margin])
    for start, end in intervals.intersect(present, intervals.merge(asked + widening)).tolist():
        for number, block in enumerate(_blocks(reference, start, end)):
            edges = np.diff(np.isin(np.frombuffer(block, np.uint8), BASES), prepend=False, append=False)
            known.append(np.flatnonzero(edges).reshape(-1, 2) + start + number * BLOCK)
    sequenced = intervals.merge(np.concatenate(known))
    regions = intervals.intersect(asked, intervals.merge(sequenced - widening))
    if not len(regions):
        raise InputError(
            f"{bed or reference.path} has no base that is {margin} bp from an N or a contig's end in "
            f"{reference.path.name}; check the contig names, or give longer contigs"
        )
    return sequenced, regions


def _germline(
    vcf: Path | None,
    reference: Reference,
    sequenced: np.ndarray,
    ploidies: list[int],
    rng: np.random.Generator,
) -> list[Germline]:
    if vcf is None:
        return list(
            without_overlaps(
                variant
                for start, end in sequenced.tolist()
                for variant in random_germline(reference, start, end, ploidies[start >> CONTIG_SHIFT], rng)
            )
        )
    given = sorted(read_germline(vcf, reference), key=_PLACE)
    inside = intervals.contains(sequenced, np.array([variant.place for variant in given], np.int64))
    kept = [
        replace(variant, genotype=(variant.genotype * 2)[: ploidies[variant.place >> CONTIG_SHIFT]])
        for variant, wanted in zip(given, inside, strict=True)
        if wanted
    ]
    if not kept:
        raise InputError(f"{vcf} has no small variant where there will be reads; check its contigs and GT")
    return list(without_overlaps(variant for variant in kept if any(variant.genotype)))


def _sorted_records(
    library: Library,
    reference: Reference,
    spans: list[tuple[int, int]],
    variants: list[Germline],
    ploidies: list[int],
    reach: int,
) -> Iterator[bytes]:
    """All the records, in order. One that the next span's reads might precede waits for them."""
    places, records = np.empty(0, np.int64), []
    for (start, end), following in zip(spans, [*(start for start, _ in spans[1:]), 1 << 62], strict=True):
        near = variants[
            slice(*(bisect_left(variants, at, key=_PLACE) for at in (start - reach, end + 2 * reach)))
        ]
        positions, made = library.mapped(reference, start, end, near, ploidies[start >> CONTIG_SHIFT])
        places, records = np.append(places, positions + (start & ~POSITION_MASK)), records + made
        order = np.argsort(places, kind="stable")
        ready, waiting = np.split(order, [np.searchsorted(places[order], following - reach)])
        yield b"".join(map(records.__getitem__, ready.tolist()))
        places, records = places[waiting], [records[row] for row in waiting.tolist()]
    unmapped = round(library.pair_count * UNMAPPED_PAIRS)
    for done in range(0, unmapped, 10_000):
        yield b"".join(library.unmapped(min(10_000, unmapped - done)))


def _write_bam(path: Path, contigs: Contigs, batches: Iterable[bytes]) -> None:
    named = list(zip(contigs.names, contigs.lengths, strict=True))
    text = "@HD\tVN:1.6\tSO:coordinate\n" + "".join(
        f"@SQ\tSN:{name}\tLN:{length}\n" for name, length in named
    )
    text += f"@RG\tID:{READ_GROUP}\tSM:{SAMPLE}\tLB:library1\tPL:ILLUMINA\n"
    header = b"BAM\1" + struct.pack("<i", len(text)) + text.encode() + struct.pack("<i", len(named))
    for name, length in named:
        header += struct.pack(f"<i{len(name) + 1}si", len(name) + 1, name.encode(), length)
    with open(path, "wb") as bam:
        bam.writelines(_compressed(header))
        for batch in batches:
            bam.writelines(_compressed(batch))
        bam.write(bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000"))
    pysam.index(str(path))


def _compressed(data: bytes) -> Iterator[bytes]:
    for at in range(0, len(data), 0xFF00):
        block = data[at : at + 0xFF00]
        packed = deflate.deflate_compress(block, 2)
        yield bytes.fromhex("1f8b08040000000000ff060042430200") + struct.pack("<H", len(packed) + 25)
        yield packed + struct.pack("<II", deflate.crc32(block), len(block))
