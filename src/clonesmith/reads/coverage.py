"""Aligned bases in small bins, kept only where there are reads."""

from dataclasses import dataclass

import numpy as np

from clonesmith.formats.arrays import Arrays
from clonesmith.reads import _records
from clonesmith.reads.batch import Batch, spread

BIN_SHIFT = 3
BIN = 1 << BIN_SHIFT


@dataclass(frozen=True, slots=True)
class Coverage:
    islands: np.ndarray  # (n, 2): runs of bins, numbered by place
    bases: np.ndarray  # in each bin of each island

    @classmethod
    def of(cls, batch: Batch) -> Coverage:
        """Of sorted records, counted as `samtools depth` does."""
        rows = np.flatnonzero(batch.counts_in_depth())
        starts = batch.start[rows]
        first = starts >> BIN_SHIFT
        reach = np.maximum.accumulate(batch.end[rows] - 1 >> BIN_SHIFT) + 1
        opens = np.ones(len(rows), bool)
        opens[1:] = first[1:] > reach[:-1]
        islands = np.column_stack([first[opens], reach[np.roll(opens, -1)]])
        sizes = islands[:, 1] - islands[:, 0]
        skipped = islands[:, 1] - np.cumsum(sizes) << BIN_SHIFT
        origins = starts - np.repeat(skipped, np.diff(np.append(np.flatnonzero(opens), len(rows))))
        bases = np.zeros(sizes.sum(), np.uint32)
        _records.add_coverage(batch.data, batch.offsets[rows], origins, BIN_SHIFT, bases)
        return cls(islands, bases)

    def arrays(self) -> Arrays:
        return {"islands": self.islands, "bases": self.bases}

    def bins(self) -> np.ndarray:
        return spread(self.islands[:, 0], self.islands[:, 1])[1]

    def bases_before(self, places: np.ndarray) -> np.ndarray:
        """The aligned bases to the left of each place; within a bin they count as evenly spread."""
        if not len(self.bases):
            return np.zeros(len(places))
        sizes = self.islands[:, 1] - self.islands[:, 0]
        island = np.maximum(np.searchsorted(self.islands[:, 0], places >> BIN_SHIFT, side="right") - 1, 0)
        into = np.clip(places - (self.islands[island, 0] << BIN_SHIFT), 0, sizes[island] << BIN_SHIFT)
        index = (np.cumsum(sizes) - sizes)[island] + (into >> BIN_SHIFT)
        bases = np.append(self.bases.astype(np.int64), 0)
        return (np.cumsum(bases) - bases)[index] + bases[index] * (into & BIN - 1) / BIN
