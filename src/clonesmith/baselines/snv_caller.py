"""A plain tumour-normal SNV caller for short reads: a likelihood ratio in each, after Cibulskis et al. 2013."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from clonesmith.baselines.pileup import LETTERS, Bam, Tally, letter_numbers
from clonesmith.errors import InputError
from clonesmith.formats.genome import Contigs
from clonesmith.formats.outputs import staged_file
from clonesmith.formats.reference import Reference
from clonesmith.formats.vcf_writer import definition, write_vcf

MIN_FRAGMENTS = 3
MIN_TUMOUR_LOD = 6.3  # log10 odds of a variant at its observed fraction, against errors alone
MIN_NORMAL_LOD = 2.2  # log10 odds of no variant, against a heterozygote; it takes eight fragments
MAX_NORMAL_SHARE = 0.2  # of the tumour's VAF: more in the normal is an error that recurs
MAX_GAPPED_SHARE = 0.1
_FILTERS = {
    "germline": "The normal does not rule out a heterozygote",
    "in_normal": "The normal shows the allele too",
    "near_gap": "Many reads have an insertion or deletion nearby",
}
_DEFINITIONS = [
    *(f'##FILTER=<ID={name},Description="{meaning}">' for name, meaning in _FILTERS.items()),
    definition("INFO", "TLOD", 1, "Float", "log10 odds of a variant in the tumour sample that shows it best"),
    definition("INFO", "NLOD", 1, "Float", "log10 odds against a heterozygote in the normal"),
    definition("FORMAT", "AD", "R", "Integer", "Fragments with each allele"),
    "##normal_sample=normal",
]


def call_snvs(
    tumours: Mapping[str, Path], normal: Path, reference: Path, output: Path, *, threads: int = 1
) -> None:
    """Write a bgzipped VCF of what any named tumour BAM shows, with PASS where that is somatic."""
    bams = [Bam(path, threads) for path in (*tumours.values(), normal)]
    contigs = shared_contigs(bams)
    with tempfile.TemporaryDirectory(prefix="clonesmith-") as scratch:
        genome = Reference(reference, Path(scratch), contigs)
        # Of three fragments with an allele, two are in one tile.
        places = np.unique(np.concatenate([bam.repeated_mismatches(genome) for bam in bams[:-1]]))
        bases = b"".join(genome.fetch(place, place + 1) for place in places.tolist())
    refs = letter_numbers(np.frombuffer(bases, np.uint8))
    records = _records(contigs, places, refs, [bam.tally(places) for bam in bams])
    definitions = [*_DEFINITIONS, *(f"##tumor_sample={name}" for name in tumours)]
    with staged_file(output, [*tumours.values(), normal, reference]) as path:
        write_vcf(path, contigs, definitions, [*tumours, "normal"], records)


def shared_contigs(bams: Sequence[Bam]) -> Contigs:
    contigs = bams[0].header.contigs
    for bam in bams[1:]:
        if (bam.header.contigs.names, bam.header.contigs.lengths) != (contigs.names, contigs.lengths):
            raise InputError(
                f"{bam.path} and {bams[0].path} list different contigs; align both to one genome"
            )
    return contigs


def _records(contigs: Contigs, places: np.ndarray, refs: np.ndarray, tallies: list[Tally]) -> Iterator[str]:
    """The last tally is the normal's. A site has one alternate allele, the tumour's commonest."""
    fragments, qualities, gapped = map(np.array, zip(*tallies, strict=True))
    sites = np.arange(len(places))
    alts = np.where(np.arange(4) == refs[:, None], -1, fragments[:-1].sum(axis=0)).argmax(axis=1)
    ref, alt = fragments[:, sites, refs], fragments[:, sites, alts]
    vaf = alt / np.maximum(ref + alt, 1)
    as_errors = -qualities[:, sites, alts] / 10 - alt * np.log10(3)
    as_variant = alt * np.log10(vaf + (alt == 0)) + ref * np.log10(1 - vaf + (ref == 0))
    tumour_lod = ((as_variant - as_errors) * (alt >= MIN_FRAGMENTS))[:-1].max(axis=0)
    normal_lod = as_errors[-1] + (ref + alt)[-1] * np.log10(2)
    failed = np.column_stack(
        [
            normal_lod < MIN_NORMAL_LOD,
            (alt[-1] > 1) & (vaf[-1] > MAX_NORMAL_SHARE * vaf[:-1].max(axis=0)),
            gapped.sum(axis=0) >= np.maximum(MIN_FRAGMENTS, MAX_GAPPED_SHARE * fragments.sum(axis=(0, 2))),
        ]
    )
    for site in np.flatnonzero(tumour_lod >= MIN_TUMOUR_LOD).tolist():
        contig, position = contigs.locate(int(places[site]))
        alleles = (chr(LETTERS[letter[site]]) for letter in (refs, alts))
        verdict = ";".join(name for name, fails in zip(_FILTERS, failed[site], strict=True) if fails)
        info = f"TLOD={tumour_lod[site]:.1f};NLOD={normal_lod[site]:.1f}"
        depths = map("{},{}".format, ref[:, site], alt[:, site], strict=True)
        yield "\t".join([contig, str(position), ".", *alleles, ".", verdict or "PASS", info, "AD", *depths])
