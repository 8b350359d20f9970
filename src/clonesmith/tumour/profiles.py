"""Copy number along the genome, as runs of stretches in which it does not change."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from clonesmith.formats.battenberg import Segment
from clonesmith.formats.genome import CONTIG_SHIFT, POSITION_MASK
from clonesmith.tumour.budget import Supply, kept_share
from clonesmith.tumour.model import Tumour


class Run(NamedTuple):
    contig: str
    start: int  # 1-based, inclusive
    end: int
    stretches: slice


def runs(tumour: Tumour, values: np.ndarray) -> Iterator[Run]:
    """The longest runs on the modelled contigs over which `values`, by stretch on its last axis, stay the same."""
    places, values = tumour.breakpoints, values.reshape(-1, values.shape[-1])
    changes = (values[:, 1:] != values[:, :-1]).any(axis=0) | (np.diff(places >> CONTIG_SHIFT) != 0)
    edges = [0, *(np.flatnonzero(changes | np.diff(tumour.modelled)) + 1).tolist()]
    for first, stop in pairwise(edges):
        if tumour.modelled[first]:
            contig, start = tumour.host.contigs.locate(int(places[first]))
            yield Run(contig, start, int(places[stop]) & POSITION_MASK, slice(first, stop))


def sample_runs(tumour: Tumour, sample: int, *also: np.ndarray) -> Iterator[Run]:
    """Runs in which neither the normal cells nor any of a sample's cells change their copy number, nor `also`."""
    present = tumour.karyotype_cells[sample] > 0
    present[tumour.karyotype_of[tumour.normal]] = True
    return runs(tumour, np.vstack([*tumour.copy_numbers[present], *also]))


def battenberg_segments(tumour: Tumour, supply: Supply, sample: int) -> Iterator[Segment]:
    """The layout holds two states, so where the cancer cells have more, the two commonest stand for all."""
    share = kept_share(tumour)[sample]
    mean_share = share @ supply.bases_in_regions / supply.bases_in_regions.sum()
    cells = np.bincount(tumour.karyotype_of[:-1], tumour.cells[sample, :-1], len(tumour.karyotypes))
    if not cells.any():
        cells[tumour.karyotype_of[tumour.normal]] = 1
    for contig, start, end, stretches in sample_runs(tumour, sample):
        mean = tumour.mean_copies[sample, :, stretches.start]
        copies = tumour.copy_numbers[:, :, stretches.start][:, :: 1 if mean[0] >= mean[1] else -1]
        states: Counter[tuple[int, int]] = Counter()
        for (major, minor), weight in zip(copies.tolist(), cells.tolist(), strict=True):
            states[major, minor] += weight
        commonest = (+states).most_common(2)
        total = sum(weight for _, weight in commonest)
        yield Segment(
            contig,
            start,
            end,
            mean.max() / mean.sum() if mean.any() else 0.5,
            np.log2(max(share[stretches.start] / mean_share, 2**-10)),
            [(*state, weight / total) for state, weight in commonest],
        )
