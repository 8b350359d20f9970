"""Make a synthetic donor's folder."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from operator import attrgetter
from pathlib import Path

import numpy as np
import pysam

from clonesmith.errors import InputError, UsageError
from clonesmith.formats import intervals
from clonesmith.formats.bed import read_bed
from clonesmith.formats.genome import POSITION_MASK, UNPLACED, Contigs
from clonesmith.formats.outputs import refuse_to_overwrite
from clonesmith.formats.reference import Reference
from clonesmith.formats.sex_chromosomes import haploid_stretches
from clonesmith.reads import bgzf
from clonesmith.reads.header import Header
from clonesmith.synthetic.genome import BASES, BLOCK, random_bases, random_germline, small_genome
from clonesmith.synthetic.germline import Germline, read_germline, without_overlaps, write_germline
from clonesmith.synthetic.library import UNMAPPED_PAIRS, Library, Sequencing
from clonesmith.synthetic.records import READ_GROUP
from clonesmith.workspace import workspace

SAMPLE = "donor"
LONGEST_CONTIG = 1 << 29  # what a BAI index holds
_BASES_PER_BATCH = 4_000_000
_FASTA_LINE = 50  # divides BLOCK
_PLACE = attrgetter("place")
Stretch = tuple[int, int, int]  # start, end and ploidy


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
    def within(cls, folder: Path) -> DonorFiles:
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
    with workspace(outdir, None, inputs) as work:
        files = DonorFiles.within(work.results)
        if genome.reference is None:
            drawn = small_genome(genome.size, male=genome.sex == "male")
            _write_fasta(
                files.reference, drawn, lambda contig: random_bases(drawn.lengths[contig], bases_rng)
            )
        reference = Reference(genome.reference or files.reference, work.scratch)
        contigs = reference.contigs
        if max(contigs.lengths) >= LONGEST_CONTIG:
            raise InputError(f"{reference.path} has a contig of {LONGEST_CONTIG:,} bp or more; split it")
        stretches, regions = _territory(reference, genome, sequencing.longest_insert)
        variants = _germline(genome.vcf, reference, stretches, variants_rng)
        if genome.reference is not None:
            _write_fasta(files.reference, contigs, lambda contig: _blocks(reference, *contigs.span(contig)))
        write_germline(files.vcf, contigs, SAMPLE, variants)
        with open(files.regions, "w") as bed:
            for start, end in regions.tolist():
                bed.write(f"{contigs.locate(start)[0]}\t{start & POSITION_MASK}\t{end & POSITION_MASK}\n")
        with open(files.haplotypes, "w") if haplotypes else nullcontext() as table:
            library = Library(sequencing, reads_rng, table)
            _write_bam(files.bam, contigs, _sorted_records(library, reference, stretches, variants))
    return final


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


def _territory(reference: Reference, genome: Genome, margin: int) -> tuple[list[Stretch], np.ndarray]:
    """Where fragments begin, and where that gives full depth."""
    contigs, bed = reference.contigs, genome.regions
    absent = None if genome.sex == "male" else contigs.find("Y")
    present = intervals.merge([contigs.span(contig) for contig in range(len(contigs)) if contig != absent])
    asked = present if bed is None else intervals.merge(contigs.place_intervals(read_bed(bed)))
    known, widening = [np.empty((0, 2), np.int64)], np.array([-margin, margin])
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
    haploid = haploid_stretches(contigs, genome.sex)
    cuts = np.union1d(sequenced, haploid)
    parts = np.column_stack([cuts[:-1], cuts[1:], 2 - intervals.contains(haploid, cuts[:-1])])
    return list(map(tuple, parts[intervals.contains(sequenced, cuts[:-1])].tolist())), regions


def _germline(
    vcf: Path | None, reference: Reference, stretches: list[Stretch], rng: np.random.Generator
) -> list[Germline]:
    if vcf is None:
        drawn = (random_germline(reference, *stretch, rng) for stretch in stretches)
        return list(without_overlaps(chain.from_iterable(drawn)))
    given = sorted(read_germline(vcf, reference), key=_PLACE)
    kept = [
        replace(variant, genotype=(variant.genotype * 2)[:ploidy])
        for start, end, ploidy in stretches
        for variant in _between(given, start, end)
    ]
    if not kept:
        raise InputError(f"{vcf} has no small variant where there will be reads; check its contigs and GT")
    return list(without_overlaps(variant for variant in kept if any(variant.genotype)))


def _between(variants: list[Germline], start: int, end: int) -> list[Germline]:
    return variants[bisect_left(variants, start, key=_PLACE) : bisect_left(variants, end, key=_PLACE)]


def _sorted_records(
    library: Library, reference: Reference, stretches: list[Stretch], variants: list[Germline]
) -> Iterator[bytes]:
    """All the records, in order. One that the next batch's reads might precede waits for them."""
    step, reach = min(BLOCK, int(_BASES_PER_BATCH / library.settings.depth)), library.settings.longest_insert
    batches = [
        (at, min(at + step, end), ploidy)
        for start, end, ploidy in stretches
        for at in range(start, end, step)
    ]
    places = np.empty(0, np.int64)
    records: list[bytes] = []
    for (start, end, ploidy), (following, _, _) in pairwise([*batches, (UNPLACED, 0, 0)]):
        near = _between(variants, start - reach, end + 2 * reach)
        positions, made = library.mapped(reference, start, end, near, ploidy)
        places, records = np.append(places, positions + (start & ~POSITION_MASK)), records + made
        order = np.argsort(places, kind="stable")
        ready, waiting = np.split(order, [np.searchsorted(places[order], following - reach)])
        yield b"".join(map(records.__getitem__, ready.tolist()))
        places, records = places[waiting], [records[row] for row in waiting.tolist()]
    unmapped = round(library.pair_count * UNMAPPED_PAIRS)
    for done in range(0, unmapped, 10_000):
        yield b"".join(library.unmapped(min(10_000, unmapped - done)))


def _write_bam(path: Path, contigs: Contigs, batches: Iterable[bytes]) -> None:
    lines = [
        "@HD\tVN:1.6\tSO:coordinate",
        *(
            f"@SQ\tSN:{name}\tLN:{length}"
            for name, length in zip(contigs.names, contigs.lengths, strict=True)
        ),
        f"@RG\tID:{READ_GROUP}\tSM:{SAMPLE}\tLB:library1\tPL:ILLUMINA",
    ]
    with open(path, "wb") as bam:
        for data in chain([Header("\n".join(lines) + "\n", contigs).encode()], batches):
            bam.writelines(bgzf.compress(data))
        bam.write(bgzf.END_OF_FILE)
    pysam.index(str(path))
