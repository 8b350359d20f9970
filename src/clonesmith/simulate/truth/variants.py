"""The small variants, somatic and germline."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import numpy as np

from clonesmith.formats import intervals
from clonesmith.formats.vcf_writer import definition, info_text, write_vcf
from clonesmith.scoring.truth_files import Call, write_smchet_truth
from clonesmith.simulate.edits import Counts
from clonesmith.tumour.expected import Expected
from clonesmith.tumour.host import Host
from clonesmith.tumour.model import Tumour

CLONE = definition("INFO", "CLONE", 1, "String", "Clone in which it arose")
CELLS = definition("FORMAT", "CP", 1, "Float", "Share of all cells that still carry it")
_SOMATIC = (
    CLONE,
    definition("INFO", "HAP", 1, "Integer", "Haplotype, as in germline.vcf.gz"),
    CELLS,
    definition("FORMAT", "EVAF", 1, "Float", "Expected variant allele fraction"),
    definition(
        "FORMAT", "AD", "R", "Integer", "Non-duplicate fragments written, by the allele that they were given"
    ),
)
_GERMLINE = (definition("FORMAT", "GT", 1, "String", "Genotype, haplotype 1 first"),)


def variant_id(index: int) -> str:
    return f"v{index + 1}"


def write_somatic(path: Path, tumour: Tumour, expected: Expected, counts: Counts) -> None:
    clones = [info_text(clone.name) for clone in tumour.design.clones]
    columns = zip(*(each.T.tolist() for each in (*expected, counts.ref, counts.alt)), strict=True)

    def lines() -> Iterator[str]:
        for index, (variant, values) in enumerate(zip(tumour.variants, columns, strict=True)):
            contig, position = tumour.host.contigs.locate(variant.place)
            samples = "\t".join("{:.6g}:{:.6g}:{},{}".format(*each) for each in zip(*values, strict=True))
            yield (
                f"{contig}\t{position}\t{variant_id(index)}\t{variant.ref.decode()}\t{variant.alt.decode()}\t.\tPASS\t"
                f"CLONE={clones[variant.clone]};HAP={variant.haplotype + 1}\tCP:EVAF:AD\t{samples}"
            )

    write_vcf(path, tumour.host.contigs, _SOMATIC, tumour.samples, lines())


def perfect_calls(tumour: Tumour, counts: Counts) -> np.ndarray:
    """The indexes of the paper's: SNVs with an alternate read, a reference read and three reads in all."""
    ref, alt = (each[: len(tumour.tumour_samples)] for each in (counts.ref, counts.alt))
    is_snv = np.array([len(variant.ref) == len(variant.alt) == 1 for variant in tumour.variants], bool)
    return np.flatnonzero(is_snv & ref.any(axis=0) & alt.any(axis=0) & ((ref + alt).sum(axis=0) >= 3))


def write_scoring_truth(folder: Path, tumour: Tumour, counts: Counts) -> None:
    """On the perfect calls."""
    design, samples = tumour.design, len(tumour.tumour_samples)
    ref, alt = counts.ref[:samples], counts.alt[:samples]
    called = set(perfect_calls(tumour, counts).tolist())
    depths = np.stack([ref.T, alt.T], axis=2)
    calls = [
        Call(
            *tumour.host.contigs.locate(variant.place),
            variant.ref.decode(),
            variant.alt.decode(),
            design.clones[variant.clone].name,
            tuple(map(tuple, depths[index].tolist())),
            variant_id(index),
        )
        for index, variant in enumerate(tumour.variants)
        if index in called
    ]
    write_smchet_truth(
        folder, calls, {clone.name: clone.parent for clone in design.clones}, design.prevalences()
    )


@lru_cache(1024)
def _germline_fields(ref: bytes, one: bytes, two: bytes, is_haploid: bool) -> str | None:
    """A record from its ID onwards."""
    if one == two:
        alts, genotype = one, "1" if is_haploid else "1|1"
    elif is_haploid:
        return None
    else:
        alts, genotype = (
            (two, "0|1") if one == ref else (one, "1|0") if two == ref else (one + b"," + two, "1|2")
        )
    return f".\t{ref.decode()}\t{alts.decode()}\t.\tPASS\t.\tGT\t{genotype}"


def write_germline(path: Path, host: Host, sample: str) -> None:
    """One phase for each contig. A heterozygous call in a haploid stretch is an artefact, and is left out."""
    germline = host.haplotypes.germline
    haploid = intervals.contains(host.haploid, germline.places)

    def lines() -> Iterator[str]:
        # A memoryview yields plain numbers, several times faster than its array does.
        for place, is_haploid, alleles in zip(
            germline.places.data, haploid.data, host.haplotypes, strict=True
        ):
            if rest := _germline_fields(*alleles, is_haploid):
                contig, position = host.contigs.locate(place)
                yield f"{contig}\t{position}\t{rest}"

    write_vcf(path, host.contigs, _GERMLINE, [sample], lines())
