"""What a BAM's well-mapped fragments show at given places, and where they differ from the reference."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from clonesmith.formats import intervals
from clonesmith.formats.reference import Reference
from clonesmith.reads import _records, flags
from clonesmith.reads.batch import Batch
from clonesmith.reads.source import open_bam
from clonesmith.verify.bases import Pileup
from clonesmith.workers import run_tasks

LETTERS = b"ACGT"
MIN_MAPPING_QUALITY = 20
MIN_BASE_QUALITY = 20
MAX_BASE_QUALITY = 35  # errors made before sequencing do not show in the qualities
_NEAR = 1_000  # reads this close share one fetch of the reference
_CODES = np.frombuffer(b"=ACMGRSVTWYHKDBN", np.uint8)
_PAIRS = np.column_stack([_CODES.repeat(16), np.tile(_CODES, 16)]).view(np.uint16).ravel()
_NUMBERS = np.array([LETTERS.find(letter) for letter in range(256)])


class Tally(NamedTuple):
    fragments: np.ndarray  # by place and letter
    qualities: np.ndarray  # their sum, likewise
    gapped: np.ndarray  # by place: fragments with an insertion or deletion nearby


def letter_numbers(letters: np.ndarray) -> np.ndarray:
    """Each letter's index in LETTERS, or -1."""
    return _NUMBERS[letters]


class Bam:
    """A sorted BAM, which needs no index."""

    def __init__(self, path: Path, threads: int = 1) -> None:
        self._source, records = open_bam(path)
        self._tiles, self._threads = self._source.cut(records), threads
        self.path, self.header = path, self._source.header

    def tally(self, places: np.ndarray) -> Tally:
        """Overlapping mates count once, by the better base, unless they are read in different tiles."""
        total = Tally(*(np.zeros((len(places), *shape), np.int32) for shape in ((4,), (4,), ())))
        for sites, part in self._each_tile(lambda batch: _tally(batch, places), "Counting"):
            for whole, added in zip(total, part, strict=True):
                whole[sites] += added
        return total

    def repeated_mismatches(self, reference: Reference) -> np.ndarray:
        """Places where two good bases of one tile differ from the reference in the same way."""
        found = self._each_tile(lambda batch: _repeated_mismatches(batch, reference), "Searching")
        return np.concatenate([np.empty(0, np.int64), *found])

    def _each_tile[Result](self, task: Callable[[Batch], Result], title: str) -> Iterator[Result]:
        def run(number: int) -> Result:
            batch = self._source.batch(self._source.inflate(self._tiles[number]).data)
            doubtful = batch.data[batch.offsets[:-1] + 13] < MIN_MAPPING_QUALITY
            batch.flag[doubtful | (batch.flag & flags.SUPPLEMENTARY != 0)] |= flags.QC_FAIL
            return task(batch)

        return run_tasks(run, range(len(self._tiles)), self._threads, title)


def _tally(batch: Batch, places: np.ndarray) -> tuple[np.ndarray, Tally]:
    """The places that have bases, as indexes, and their tally."""
    sites, names, letters, qualities, gapped = Pileup(batch).bases(places)
    numbers = letter_numbers(letters)
    good = np.flatnonzero((qualities >= MIN_BASE_QUALITY) & (numbers >= 0))
    good = good[np.argsort(~qualities[good], kind="stable")]
    best = good[_records.number_groups(names[good] + sites[good])[1]]
    rows, firsts = _records.number_groups(sites[best])
    cells, size = 4 * rows + numbers[best], len(firsts)
    fragments, sums = (
        np.bincount(cells, weights, 4 * size).astype(np.int32).reshape(size, 4)
        for weights in (None, np.minimum(qualities[best], MAX_BASE_QUALITY))
    )
    return sites[best[firsts]], Tally(fragments, sums, np.bincount(rows[gapped[best]], minlength=size))


def _repeated_mismatches(batch: Batch, reference: Reference) -> np.ndarray:
    pileup = Pileup(batch)
    (places, sizes, reads, columns), (offsets, packed) = pileup.blocks(), pileup.packed_bases()
    if not len(places):
        return np.empty(0, np.int64)
    sequences = _PAIRS.take(_joined(batch.data, offsets, packed)).view(np.uint8)
    seen = _joined(sequences, 2 * _starts(packed)[reads] + columns, sizes)
    expected = _reference_bases(reference, places, sizes)

    differing, starts = np.flatnonzero(seen != expected), _starts(sizes)
    block = np.searchsorted(starts, differing, side="right") - 1
    into, numbers = differing - starts[block], letter_numbers(seen[differing])
    qualities = batch.data[(offsets + packed)[reads[block]] + columns[block] + into]
    good = (qualities >= MIN_BASE_QUALITY) & (numbers >= 0) & (letter_numbers(expected[differing]) >= 0)
    keys, counts = np.unique((4 * (places[block] + into) + numbers)[good], return_counts=True)
    return keys[counts > 1] // 4


def _reference_bases(reference: Reference, places: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    islands = intervals.merge(np.column_stack([places, places + sizes + _NEAR]))
    bases = np.frombuffer(b"".join(reference.fetch_once(*island) for island in islands.tolist()), np.uint8)
    shifts = _starts(islands[:, 1] - islands[:, 0]) - islands[:, 0]
    return _joined(bases, places + shifts[np.searchsorted(islands[:, 0], places, side="right") - 1], sizes)


def _joined(data: np.ndarray, starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    joined, filled = np.empty(sizes.sum(), np.uint8), sizes > 0
    _records.gather(data, starts[filled], sizes[filled], joined)
    return joined


def _starts(sizes: np.ndarray) -> np.ndarray:
    return np.cumsum(sizes) - sizes
