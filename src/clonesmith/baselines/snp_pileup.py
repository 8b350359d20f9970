"""A tumour's reads at its normal's heterozygous SNVs."""

from pathlib import Path

import numpy as np

from clonesmith.baselines.pileup import Bam, letter_numbers
from clonesmith.baselines.snv_caller import shared_contigs
from clonesmith.errors import InputError
from clonesmith.formats.genome import CONTIG_SHIFT, POSITION_MASK
from clonesmith.formats.germline import read_germline
from clonesmith.formats.snp_counts import SnpCounts, log_ratio

_SPACING = 300  # closer sites share fragments, so they would not be independent
_LEAST_DEPTH = 0.25  # of the normal's median


def count_snps(tumour: Path, normal: Path, germline: Path, *, threads: int = 1) -> SnpCounts:
    """Count fragments in two BAMs at the heterozygous SNVs of a VCF, where the normal has depth."""
    bams = [Bam(path, threads) for path in (tumour, normal)]
    contigs = shared_contigs(bams)
    sites = read_germline(germline, contigs, next(iter(bams[1].header.samples()), None))
    single = np.flatnonzero((sites.phase_sets >= 0) & (np.diff(sites.bounds) == 1).all(axis=1))
    single = single[np.diff(sites.places[single], prepend=-_SPACING) >= _SPACING]
    ref, first, second = letter_numbers(sites.bases[sites.bounds[single, :3]]).T
    alleles = np.where(second == ref, [second, first], [first, second]).T
    places = sites.places[single]
    in_tumour, in_normal = (np.take_along_axis(bam.tally(places).fragments, alleles, axis=1) for bam in bams)
    depth = in_normal.sum(axis=1)
    if not depth.any():
        raise InputError(f"{normal} has no reads at the heterozygous SNVs of {germline}; give its own VCF")
    kept = depth >= _LEAST_DEPTH * np.median(depth[depth > 0])
    places, in_tumour = places[kept], in_tumour[kept].astype(np.int64)
    return SnpCounts(
        np.array(contigs.names)[places >> CONTIG_SHIFT],
        (places & POSITION_MASK) + 1,
        in_tumour[:, 0],
        in_tumour[:, 1],
        log_ratio(in_tumour.sum(axis=1), depth[kept]),
    )
