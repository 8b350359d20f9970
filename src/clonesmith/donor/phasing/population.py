"""The third stage: sets joined by a statistical phasing of the same sample."""

from pathlib import Path

import numpy as np

from clonesmith.donor.phasing.joining import in_pairs
from clonesmith.donor.phasing.sets import Phasing
from clonesmith.errors import InputError
from clonesmith.formats.genome import Contigs
from clonesmith.formats.germline import Germline, read_germline
from clonesmith.formats.vcf_lines import read_header
from clonesmith.reads.batch import spread


def read_population_phase(path: Path, contigs: Contigs, sample: str) -> Phasing:
    samples = read_header(path).samples
    if sample not in samples:
        raise InputError(
            f"{path} has no sample {sample} (it has {', '.join(samples[:10]) or 'none'}); "
            "give a statistical phasing of the donor, under the same name"
        )
    phasing = Phasing.of(read_germline(path, contigs, sample))
    if len(phasing.sites) > 1 and not phasing.accompanied().any():
        raise InputError(f"{path} has no phased genotype (such as 0|1) of {sample}; give the phaser's output")
    return phasing


def join_by_population(phasing: Phasing, population: Phasing) -> Phasing:
    """Such a phasing switches now and then, so it speaks only for neighbouring sites."""
    ours, theirs = spread(
        *(population.places.searchsorted(phasing.places, side) for side in ("left", "right"))
    )
    agreement = _agreement(
        phasing.germline, phasing.sites[ours], population.germline, population.sites[theirs]
    )
    ours, theirs, same = ours[agreement != 0], theirs[agreement != 0], agreement[agreement != 0] > 0
    return phasing.joined(in_pairs(population.sets[theirs], phasing.sets[ours], same ^ phasing.turned[ours]))


def _agreement(one: Germline, ones: np.ndarray, two: Germline, twos: np.ndarray) -> np.ndarray:
    """For pairs of sites: 1 if their alleles are the same, -1 if in the other order, and 0 if they differ."""
    pairs = zip(map(one.alleles, ones.tolist()), map(two.alleles, twos.tolist()), strict=True)
    return np.fromiter(((a == b) - (a == (b[0], b[2], b[1])) for a, b in pairs), np.int8, len(ones))
