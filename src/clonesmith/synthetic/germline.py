"""The variants that a synthetic donor carries, and the haplotypes that they make."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pysam

from clonesmith.errors import InputError
from clonesmith.formats.alleles import trim
from clonesmith.formats.genome import Contigs, place_of
from clonesmith.formats.reference import Reference

INSERTED = -1
LONGEST_ALLELE = 100


@dataclass(frozen=True, slots=True)
class Germline:
    place: int
    alleles: tuple[bytes, ...]
    genotype: tuple[int, ...]  # an allele for each haplotype


def read_germline(path: Path, reference: Reference) -> Iterator[Germline]:
    """The small, passing variants of a one-sample VCF. An unphased genotype is taken in its written order."""
    try:
        with pysam.VariantFile(str(path)) as vcf:
            if len(vcf.header.samples) != 1:
                raise InputError(
                    f"{path} has {len(vcf.header.samples)} samples; keep one with `bcftools view -s NAME`"
                )
            for record in vcf:
                contig = reference.contigs.find(record.contig)
                genotype = tuple(allele or 0 for allele in record.samples[0].get("GT", ()))
                if contig is None or not any(genotype) or set(record.filter) - {"PASS"}:
                    continue
                used = sorted({0, *genotype})
                alleles = tuple((record.alleles or ())[allele].upper().encode() for allele in used)
                if any(allele.strip(b"ACGT") or len(allele) > LONGEST_ALLELE for allele in alleles):
                    continue
                place = place_of(contig, record.start)
                found = reference.fetch(place, place + len(alleles[0]))
                if b"N" in found:
                    continue
                if found != alleles[0]:
                    raise InputError(
                        f"{path}: REF at {record.contig}:{record.pos} is {record.ref}, but {reference.path} "
                        f"has {found.decode()}; give the reference that the variants were called on"
                    )
                yield Germline(place, alleles, tuple(map(used.index, genotype)))
    except (ValueError, OSError) as error:
        if isinstance(error, FileNotFoundError):
            raise
        raise InputError(f"{path} cannot be read as VCF ({error}); give a plain or bgzipped one") from error


def without_overlaps(variants: Iterable[Germline]) -> Iterator[Germline]:
    """Sorted variants, less each that touches the one before."""
    reach = -1
    for variant in variants:
        if variant.place >= reach:
            reach = variant.place + len(variant.alleles[0])
            yield variant


def write_germline(path: Path, contigs: Contigs, sample: str, variants: Iterable[Germline]) -> None:
    """Write a bgzipped, indexed VCF."""
    plain = path.with_suffix("")
    with open(plain, "w") as vcf:
        vcf.write("##fileformat=VCFv4.2\n")
        for name, length in zip(contigs.names, contigs.lengths, strict=True):
            vcf.write(f"##contig=<ID={name},length={length}>\n")
        vcf.write('##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">\n')
        vcf.write(f"#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t{sample}\n")
        for variant in variants:
            name, position = contigs.locate(variant.place)
            ref, alts = variant.alleles[0].decode(), b",".join(variant.alleles[1:]).decode()
            genotype = "|".join(map(str, variant.genotype))
            vcf.write(f"{name}\t{position}\t.\t{ref}\t{alts}\t.\tPASS\t.\tGT\t{genotype}\n")
    pysam.tabix_index(str(plain), preset="vcf", force=True)


def haplotype_of(
    window: np.ndarray, start: int, variants: Iterable[Germline], haplotype: int
) -> tuple[np.ndarray, np.ndarray]:
    """Haplotype 0 or 1 of the window at `start`, and each base's offset in the window or INSERTED."""
    offsets = np.arange(len(window), dtype=np.int32)
    bases, origins, done = [], [], 0
    for variant in variants:
        allele = variant.genotype[min(haplotype, len(variant.genotype) - 1)]
        place, ref, alt = trim(variant.place, variant.alleles[0], variant.alleles[allele])
        first, paired = place - start, min(len(ref), len(alt))
        if allele and first >= done and first + len(ref) < len(window):
            bases += [window[done:first], np.frombuffer(alt, np.uint8)]
            origins += [offsets[done : first + paired], np.full(len(alt) - paired, INSERTED, np.int32)]
            done = first + len(ref)
    return np.concatenate([*bases, window[done:]]), np.concatenate([*origins, offsets[done:]])
