"""What the reads of a batch show at given places, worked out from their CIGARs alone."""

from typing import NamedTuple

import numpy as np

from clonesmith.reads.batch import Batch, spread

_LETTERS = np.frombuffer(b"=ACMGRSVTWYHKDBN", np.uint8)
_ON_QUERY, _ON_REFERENCE = (np.array([op in ops for op in "MIDNSHP=X......."]) for ops in ("MIS=X", "MDN=X"))
_INSERTION, _DELETION = 1, 2
SLIP = 25  # how far a repeat or a mismatch may move a gap or a clip


def within(places: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every pair of a half-open span and one of the sorted places inside it, as two arrays of indexes."""
    return spread(np.searchsorted(places, starts), np.searchsorted(places, ends))


class Blocks(NamedTuple):
    """Runs of aligned bases."""

    places: np.ndarray
    sizes: np.ndarray
    reads: np.ndarray  # indexes into Pileup.rows
    columns: np.ndarray  # where in its read each starts


class Pileup:
    """The CIGAR operations of the records that count towards depth."""

    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self.rows = np.flatnonzero(batch.counts_in_depth())
        offsets = batch.offsets[self.rows]
        cigars, counts = offsets + 36 + batch.data[offsets + 12], self._integers(offsets + 16) & 0xFFFF
        self._sequences, self._lengths = cigars + 4 * counts, self._integers(offsets + 20)
        self._reads, steps = spread(np.zeros_like(counts), counts)
        codes = self._integers(cigars[self._reads] + 4 * steps)
        self._kinds, self._sizes = codes & 15, codes >> 4
        first_steps = np.arange(len(steps)) - steps

        def consumed_before(consumes: np.ndarray) -> np.ndarray:
            sizes = self._sizes * consumes[self._kinds]
            before = np.cumsum(sizes) - sizes
            return before - before[first_steps]

        self._columns = consumed_before(_ON_QUERY)
        self._places = consumed_before(_ON_REFERENCE) + batch.start[self.rows][self._reads]
        self._gaps = np.flatnonzero((self._kinds == _INSERTION) | (self._kinds == _DELETION))
        self._aligned = np.flatnonzero((_ON_QUERY & _ON_REFERENCE)[self._kinds])

    def _integers(self, offsets: np.ndarray) -> np.ndarray:
        data = self._batch.data
        at_every_byte = np.ndarray(max(0, len(data) - 3), "<u4", data, strides=(1,))
        return at_every_byte[offsets].astype(np.int64)

    def bases_before(self, places: np.ndarray) -> np.ndarray:
        """The aligned bases to the left of each of the sorted places."""
        starts = self._places[self._aligned]
        total = np.zeros(len(places), np.int64)
        for sign, edges in ((1, starts), (-1, starts + self._sizes[self._aligned])):
            edges = np.sort(edges, kind="stable")
            passed = np.searchsorted(edges, places)
            total += sign * (passed * places - np.append(0, np.cumsum(edges))[passed])  # overflows cancel
        return total

    def bases(self, places: np.ndarray) -> tuple[np.ndarray, ...]:
        """For each base that is aligned to one of the sorted places: which, its name hash, letter and quality,
        and whether its read has a gap nearby.
        """
        starts = self._places[self._aligned]
        blocks, sites = within(places, starts, starts + self._sizes[self._aligned])
        reads = self._reads[self._aligned[blocks]]
        columns = self._columns[self._aligned[blocks]] + places[sites] - starts[blocks]
        stored = columns < self._lengths[reads]
        sites, reads, columns = sites[stored], reads[stored], columns[stored]
        data, sequences = self._batch.data, self._sequences[reads]
        letters = _LETTERS[data[sequences + columns // 2] >> 4 * (1 - columns % 2) & 15]
        qualities = data[sequences + (self._lengths[reads] + 1) // 2 + columns]
        gaps, ours = self._reads[self._gaps] << 32 | self._columns[self._gaps], reads << 32 | columns
        beside_gap = np.searchsorted(gaps, ours - SLIP) < np.searchsorted(gaps, ours + SLIP)
        return sites, self._batch.name[self.rows[reads]], letters, qualities, beside_gap

    def blocks(self) -> Blocks:
        """Those whose bases the records hold."""
        steps = self._aligned[self._sizes[self._aligned] > 0]
        steps = steps[self._columns[steps] + self._sizes[steps] <= self._lengths[self._reads[steps]]]
        return Blocks(self._places[steps], self._sizes[steps], self._reads[steps], self._columns[steps])

    def packed_bases(self) -> tuple[np.ndarray, np.ndarray]:
        """Where in the batch's data each read's bases start, two to a byte, and their bytes. Qualities follow."""
        return self._sequences, (self._lengths + 1) // 2

    def gaps(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each insertion or deletion: its place, its name hash, and its size (negative if deleted)."""
        steps = self._gaps
        growth = np.where(self._kinds[steps] == _INSERTION, 1, -1) * self._sizes[steps]
        return self._places[steps], self._batch.name[self.rows[self._reads[steps]]], growth
