"""Where a donor is covered, and what its depth says of its sex."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from clonesmith.formats import intervals
from clonesmith.formats.genome import Contigs
from clonesmith.formats.germline import HAPLOID, Germline
from clonesmith.formats.sex_chromosomes import whole_y, x_outside_pars
from clonesmith.reads.coverage import BIN_SHIFT, Coverage

_MALE_BELOW = 0.75  # of the autosomes' depth: halfway between one X and two


def covered_regions(coverage_of: Callable[[int], Coverage], tile_starts: Sequence[int]) -> np.ndarray:
    """Where the depth is at least a quarter of its median, as (n, 2) places.

    The median is the depth that half of the sequenced bases lie above, so that the thin cover between an
    exome's targets does not drag it down.
    """
    totals = np.zeros(0)
    for _, bases in _whole_bins(coverage_of, tile_starts):
        found = np.bincount(bases, weights=bases, minlength=len(totals)).astype(float)
        found[: len(totals)] += totals
        totals = found
    if not totals.any():
        return np.empty((0, 2), np.int64)
    median = np.cumsum(totals).searchsorted(totals.sum() / 2)
    runs = []
    for bins, bases in _whole_bins(coverage_of, tile_starts):
        deep = bins[bases * 4 >= median]
        opens = np.diff(deep, prepend=-2) != 1
        runs.append(np.column_stack([deep[opens], deep[np.roll(opens, -1)] + 1]))
    return intervals.merge(np.concatenate(runs) << BIN_SHIFT)


def _whole_bins(
    coverage_of: Callable[[int], Coverage], tile_starts: Sequence[int]
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Bins and their bases, each bin once: what a tile adds beyond the next one's start is carried over."""
    carried_bins = carried = np.empty(0, np.int64)
    for tile, following in enumerate([*tile_starts[1:], 1 << 62]):
        coverage = coverage_of(tile)
        bins, bases = coverage.bins(), coverage.bases.astype(np.int64)
        if len(carried):
            overlap = bins.searchsorted(carried_bins[-1], side="right")
            head, which = np.unique(np.concatenate([carried_bins, bins[:overlap]]), return_inverse=True)
            sums = np.bincount(which, weights=np.concatenate([carried, bases[:overlap]])).astype(np.int64)
            bins, bases = np.concatenate([head, bins[overlap:]]), np.concatenate([sums, bases[overlap:]])
        done = bins.searchsorted(following >> BIN_SHIFT)
        carried_bins, carried = bins[done:], bases[done:]
        yield bins[:done], bases[:done]


def infer_sex(
    contigs: Contigs, regions: np.ndarray, bases_in: Callable[[np.ndarray], np.ndarray], germline: Germline
) -> str:
    """By the depth of X against the autosomes', unless the genotypes on X plainly say otherwise."""
    x, y = (intervals.intersect(regions, span) for span in (x_outside_pars(contigs), whole_y(contigs)))
    if not len(x):
        return "male" if len(y) else "female"
    on_x = germline.phase_sets[intervals.contains(x, germline.places)]
    heterozygous = (on_x >= 0).sum()
    if heterozygous >= max(3, len(on_x) / 3):
        return "female"
    if (on_x == HAPLOID).any():
        return "male"
    lengths = [intervals.total_length(part) for part in (x, y, regions)]
    if lengths[2] == lengths[0] + lengths[1]:
        return "male" if len(y) or heterozygous < len(on_x) / 10 - 1 else "female"
    bases = [bases_in(part).sum() for part in (x, y, regions)]
    autosomes = (bases[2] - bases[0] - bases[1]) / (lengths[2] - lengths[0] - lengths[1])
    return "male" if bases[0] / lengths[0] < _MALE_BELOW * autosomes else "female"
