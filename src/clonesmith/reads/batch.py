"""Raw records in memory, with their fixed fields as columns."""

import numpy as np

from clonesmith.reads import _records, flags


class Batch:
    """`start`, `end`, `mate` and `locus` are places. `insert` is 0 unless the record is in a proper pair.

    `locus` is the best that one record can say of its fragment's: the midpoint of a proper pair or of a
    single read, or else the record's own start.
    """

    def __init__(self, data: np.ndarray, contigs: int) -> None:
        self.data = data
        self.offsets = _records.find_offsets(data, contigs)
        (
            self.flag,
            self.start,
            self.end,
            self.left_clip,
            self.right_clip,
            self.mate,
            self.insert,
            self.name,
            self.locus,
        ) = _records.scan(data, self.offsets)

    def __len__(self) -> int:
        return len(self.flag)

    def raw(self, row: int) -> bytes:
        return self.data[self.offsets[row] : self.offsets[row + 1]].tobytes()

    def gather(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The chosen records end to end, and their offsets there (with one more for the end)."""
        starts = self.offsets[rows]
        sizes = self.offsets[rows + 1] - starts
        offsets = np.concatenate([[0], np.cumsum(sizes)])
        data = np.empty(offsets[-1], np.uint8)
        _records.gather(self.data, starts, sizes, data)
        return data, offsets

    def counts_in_depth(self) -> np.ndarray:
        return (self.flag & flags.NO_DEPTH) == 0


def spread(firsts: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every (row, n) with firsts[row] <= n < stops[row], in order."""
    rows = np.flatnonzero(stops > firsts)
    counts = stops[rows] - firsts[rows]
    before = np.cumsum(counts) - counts
    return np.repeat(rows, counts), np.arange(counts.sum()) + np.repeat(firsts[rows] - before, counts)
