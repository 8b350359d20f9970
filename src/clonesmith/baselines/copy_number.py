"""Allele-specific copy number and purity from depth and BAF, in the manner of ASCAT and Battenberg.

A segment's *dose* of an allele is its depth on that allele, against the genome's mean depth. With purity p,
n copies in the cancer cells and D copies of a locus in the mean cell, it is (p n + 1 - p) / D.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from clonesmith.baselines.clusters import add_clusters
from clonesmith.baselines.mixture import Mixture
from clonesmith.baselines.purity import Doses, fit_purity
from clonesmith.baselines.segmentation import find_changes, noise
from clonesmith.errors import InputError
from clonesmith.formats.battenberg import Segment, State
from clonesmith.formats.pyclone import ReadCounts
from clonesmith.formats.snp_counts import SnpCounts

_SIGNIFICANT = 3.0  # standard errors
_BIAS = 0.002  # of the squared imbalance: reference bias leaves about this much in a balanced segment
_LEAST_FRACTION = 0.1  # of the cancer cells, for a second state
_TRUNK_SHARE = 0.2  # of the SNVs; fewer at a higher VAF are taken to lie where a copy was lost or gained


class CopyNumberCalls(NamedTuple):
    segments: list[Segment]
    purity: float
    ploidy: float
    purity_known: bool  # whether clonal imbalance on two contigs bears it out, with no need for SNVs


class _Measured(NamedTuple):
    contig: str
    start: int
    end: int
    sites: int
    logr: float
    imbalance: float  # major less minor, over their sum; 0 unless significant
    error: float  # of either dose


def call_copy_number(
    snps: SnpCounts, *, vafs: tuple[np.ndarray, np.ndarray] | None = None
) -> CopyNumberCalls:
    """Segment one sample and fit it. `vafs`, somatic SNVs' alternate and total reads, help with the purity."""
    if not (snps.ref + snps.alt).any():
        raise InputError("no heterozygous SNV has reads in the tumour, so copy number cannot be called")
    measured = list(_measure(snps))
    sites, logr, imbalance, errors = np.array([each[3:] for each in measured]).T
    doses = Doses(2**logr * (1 + np.outer([1, -1], imbalance)) / 2, errors, sites)
    purity, copies_per_cell = fit_purity(doses, _trunk_vaf(*vafs) if vafs and len(vafs[0]) else None)
    copies = ((doses.values * copies_per_cell - 1 + purity) / purity).clip(0)
    margins = np.maximum(_SIGNIFICANT * errors * copies_per_cell / purity, _LEAST_FRACTION)
    segments = [
        Segment(*each[:3], (1 + each.imbalance) / 2, each.logr, _states(pair, margin))
        for each, pair, margin in zip(measured, copies.T, margins.tolist(), strict=True)
    ]
    telling = {each.contig for each in segments if len(each.states) == 1 and len(set(each.states[0][:2])) > 1}
    return CopyNumberCalls(
        segments, purity, float(copies.sum(axis=0) @ sites / sites.sum()), len(telling) > 1
    )


def _measure(snps: SnpCounts) -> Iterator[_Measured]:
    """Segments meet half way between their sites."""
    depth, excess = snps.ref + snps.alt, snps.alt - snps.ref
    tracks = np.array([snps.logr, abs(excess) / np.maximum(depth, 1)])
    least_noise = noise(tracks)
    for first, stop in pairwise([0, *np.flatnonzero(snps.contigs[1:] != snps.contigs[:-1]) + 1, len(depth)]):
        positions = snps.positions[first:stop]
        ends = [0, *((positions[:-1] + positions[1:]) // 2).tolist(), int(positions[-1])]
        for left, right in pairwise(find_changes(tracks[:, first:stop], least_noise)):
            rows, sites = slice(first + left, first + right), right - left
            logr = float(snps.logr[rows].mean())
            logr_error = np.sqrt(max(snps.logr[rows].var(), least_noise[0]) / sites)
            imbalance, spread = _imbalance(excess[rows], depth[rows])
            error = 2**logr / 2 * float(np.hypot(np.log(2) * logr_error, spread))
            yield _Measured(
                str(snps.contigs[first]), ends[left] + 1, ends[right], sites, logr, imbalance, error
            )


def _imbalance(excess: np.ndarray, depth: np.ndarray) -> tuple[float, float]:
    """The imbalance d and its standard error. The mean of excess² - n is n (n - 1) d², in either phase."""
    pairs = depth * (depth - 1.0)
    total = max(pairs.sum(), 1)
    square = min(max((excess**2 - depth).sum() / total, 0), 1)
    error = np.sqrt(2 / total + 4 * square * (1 - square) * (pairs @ depth) / total**2)
    if square < _SIGNIFICANT * np.sqrt(2 / total) + _BIAS:
        return 0.0, 0.0
    return float(np.sqrt(square)), float(error / 2 / np.sqrt(square))


def _states(copies: np.ndarray, margin: float) -> list[State]:
    """The nearest whole state and, if an allele is over `margin` from it, the next state in that direction."""
    nearest = copies.round().astype(int)
    (major, minor), off = nearest.tolist(), copies - nearest
    mixed = abs(off) > margin
    if not mixed.any():
        return [State(major, minor, 1.0)]
    fraction = round(float(abs(off[mixed]).mean()), 3)
    major2, minor2 = (nearest + np.sign(off).astype(int) * mixed).tolist()
    return [State(major, minor, 1 - fraction), State(major2, minor2, fraction)]


def _trunk_vaf(alt: np.ndarray, depth: np.ndarray) -> float:
    """The highest VAF that many SNVs share."""
    alt, ref = alt[:, None], (depth - alt)[:, None]
    one = np.ones_like(alt)
    as_diploid = ReadCounts([], ["tumour"], ref, alt, one, one, 2 * one, np.ones(1))
    model, _ = add_clusters(Mixture(as_diploid), anchored=False)
    order = np.argsort(-model.prevalences[:, 0])
    above = np.cumsum(model.sizes[order] ** 2)
    return float(model.prevalences[order[np.argmax(above >= _TRUNK_SHARE * above[-1])], 0] / 2)
