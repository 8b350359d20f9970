"""What each sample should show, from the weights of the copies alone."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from clonesmith.tumour.model import Tumour


class Expected(NamedTuple):
    """By sample, then by variant or junction."""

    cells: np.ndarray  # the share of cells that carry it
    fraction: np.ndarray  # the share of the copies there that carry it


def equal_rows(*columns: np.ndarray) -> Iterator[tuple[list[int], np.ndarray]]:
    """Each distinct row of values, and where it stands."""
    order = np.lexsort(columns)
    table = np.column_stack(columns)[order]
    starts = np.flatnonzero(np.diff(table, axis=0, prepend=table[:1] - 1).any(axis=1))
    return zip(table[starts].tolist(), np.split(order, starts[1:]), strict=False)


def _in_lineages(tumour: Tumour, per_karyotype: np.ndarray, clones: np.ndarray) -> np.ndarray:
    """By sample, the mean of a count per cell, taking it as 0 outside each clone's lineage."""
    order = tumour.clones.preorder
    totals = np.zeros((len(tumour.cells), len(order) + 1))
    np.cumsum((tumour.cells * per_karyotype[tumour.karyotype_of])[:, order], axis=1, out=totals[:, 1:])
    return totals[:, tumour.clones.stop[clones]] - totals[:, tumour.clones.first[clones]]


def _share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return np.divide(part, whole, out=np.zeros_like(part), where=whole > 0).clip(0, 1)


def expected_variants(tumour: Tumour) -> Expected:
    table = tumour.variant_table
    stretches = tumour.stretch_of(table.place)
    cells, copies = np.zeros((2, len(tumour.samples), len(stretches)))
    for (stretch, haplotype, copy), members in equal_rows(stretches, table.haplotype, table.copy):
        rows = tumour.segments_on(stretch, haplotype)
        heirs = rows[tumour.copies.descends(tumour.segments.copy[rows], copy)]
        counts = np.bincount(tumour.segments.karyotype[heirs], minlength=len(tumour.karyotypes))
        copies[:, members] = _in_lineages(tumour, counts, table.clone[members])
        cells[:, members] = _in_lineages(tumour, counts > 0, table.clone[members])
    return Expected(cells, _share(copies, tumour.mean_copies.sum(axis=1)[:, stretches]))


def expected_junctions(tumour: Tumour) -> Expected:
    """A junction's fraction is its copies over the mean of all the copies at its two ends."""
    found = [karyotype.junctions() for karyotype in tumour.karyotypes]
    cells, copies, totals = np.zeros((3, len(tumour.samples), len(tumour.junctions)))
    all_copies = tumour.mean_copies.sum(axis=1)
    for index, (ends, clone, *_) in enumerate(tumour.junctions):
        counts, lineage = np.array([each[ends] for each in found]), np.array([clone])
        copies[:, [index]] = _in_lineages(tumour, counts, lineage)
        cells[:, [index]] = _in_lineages(tumour, counts > 0, lineage)
        totals[:, index] = all_copies[:, tumour.stretch_of(np.array([end.place for end in ends]))].mean(
            axis=1
        )
    return Expected(cells, _share(copies, totals))
