"""Reads as a Poisson process in depth, so that a shallower run holds a subset of a deeper one's."""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from clonesmith.simulate.edits import Counts
from clonesmith.simulate.plan import Plan
from clonesmith.tumour.expected import expected_junctions, expected_variants


class Drawn(NamedTuple):
    somatic: Counts
    snp_ref: np.ndarray  # by sample, then germline site
    snp_alt: np.ndarray


def reads_by(depth: float, rates: np.ndarray, key: Sequence[int]) -> np.ndarray:
    """Poisson counts with means `depth * rates`, which for one key only ever grow with the depth.

    Each doubling of depth has its own random stream. So does each halving of the last one, down to `depth`.
    """
    total, low, high = np.zeros(len(rates), np.int64), 0.0, 1.0
    for doubling in count():
        between = np.random.default_rng([*key, doubling, 0]).poisson(rates * (high - low))
        if depth < high:
            break
        total, low, high = total + between, high, 2 * high
    node = 1
    while low < depth and between.any():
        middle = (low + high) / 2
        early = np.random.default_rng([*key, doubling, node]).binomial(between, 0.5)
        if middle <= depth:
            total, between, low, node = total + early, between - early, middle, 2 * node + 1
        else:
            between, high, node = early, middle, 2 * node
    return total


def draw_counts(plan: Plan) -> Drawn:
    """Depth follows the copies at each place, and alleles their shares of those copies."""
    tumour, budget = plan.tumour, plan.budget
    by_haplotype = tumour.mean_copies * (budget.rates / budget.depths / 2)[:, None, None]  # reads for each 1x
    by_stretch = by_haplotype.sum(axis=1)

    at_variants = by_stretch[:, tumour.stretch_of(tumour.variant_table.place)]
    vaf = expected_variants(tumour).fraction
    ends = np.array([[end.place for end in each.ends] for each in tumour.junctions], np.int64).reshape(-1, 2)
    at_junctions = by_stretch[:, tumour.stretch_of(ends)].mean(axis=2) * expected_junctions(tumour).fraction
    germline = tumour.host.haplotypes.germline
    alt_side = (germline.bases[germline.bounds[:, 0]] == germline.bases[germline.bounds[:, 1]]).astype(int)
    stretches = tumour.stretch_of(germline.places)
    rates = (
        at_variants * (1 - vaf),
        at_variants * vaf,
        at_junctions,
        by_haplotype[:, 1 - alt_side, stretches],
        by_haplotype[:, alt_side, stretches],
    )
    drawn = [
        reads_by(depth * budget.fraction, row, [tumour.design.seed, sample, *b"counts"])
        for sample, (depth, row) in enumerate(zip(budget.depths.tolist(), np.hstack(rates), strict=True))
    ]
    *somatic, snp_ref, snp_alt = np.hsplit(np.array(drawn), np.cumsum([each.shape[1] for each in rates])[:-1])
    return Drawn(Counts(*somatic), snp_ref, snp_alt)
