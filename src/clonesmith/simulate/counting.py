"""The realised counts of the truth: written fragments by the allele that they were given."""

from collections.abc import Mapping, Sequence

import numpy as np

from clonesmith.reads.batch import spread
from clonesmith.simulate.edit_fragment import EditedFragment
from clonesmith.simulate.edits import tally
from clonesmith.tumour.model import Tumour


def variants_near(tumour: Tumour, low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of a span and a variant that lies in it or touches its start."""
    table = tumour.variant_table
    which, variants = spread(*np.searchsorted(table.place, np.array([low - tumour.longest_ref, high])))
    touching = table.end[variants] >= low[which]
    return which[touching], variants[touching]


def count_alleles(
    tumour: Tumour, samples: np.ndarray, edited: Mapping[int, EditedFragment], aligned: np.ndarray
) -> list[np.ndarray]:
    """Tallies for `Counts`. A fragment counts once for a variant: as alternate if given it, else as reference.

    `samples` is by fragment. `aligned` has the records that kept their alignment, as rows of fragment, start, end
    and whether supplementary.
    """
    table = tumour.variant_table
    rebuilt = [(fragment, *span, 0) for fragment, each in edited.items() for span in each.spans]
    owner, low, high, supplementary = np.concatenate([aligned, _columns(rebuilt, 4)], axis=1)
    which, variants = variants_near(tumour, low, high)
    start, low = table.start[variants], low[which]
    # An indel is told from the reference at its left edge, and is never made in a supplementary part.
    covers = np.where(
        table.is_indel[variants], (low < start) & (supplementary[which] == 0), low < table.end[variants]
    )
    covered = (owner[which] << 32 | variants)[covers & (start < high[which])]

    carrier, given = _columns([(fragment, each) for fragment, own in edited.items() for each in own.given], 2)
    which, rivals = variants_near(tumour, table.start[given], table.end[given] + 1)
    start, end = table.start[given[which]], table.end[given[which]]
    clash = (table.start[rivals] < end) & (start < table.end[rivals]) | (table.start[rivals] == start)
    plain = np.setdiff1d(covered, (carrier[which] << 32 | rivals)[clash])  # a variant clashes with itself too
    crosser, junctions = _columns(
        [(fragment, each) for fragment, own in edited.items() for each in own.junctions], 2
    )
    return [
        tally(samples[plain >> 32], plain & 0xFFFFFFFF),
        tally(samples[carrier], given),
        tally(samples[crosser], junctions),
    ]


def _columns(rows: Sequence[tuple[int, ...]], count: int) -> np.ndarray:
    return np.array(rows, np.int64).reshape(-1, count).T
