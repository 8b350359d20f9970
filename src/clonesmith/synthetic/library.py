"""Fragments drawn from a donor's haplotypes and sequenced, one stretch of the genome at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TextIO

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from clonesmith.formats.genome import POSITION_MASK
from clonesmith.formats.reference import Reference
from clonesmith.synthetic.alignment import align
from clonesmith.synthetic.genome import BASES
from clonesmith.synthetic.germline import INSERTED, Germline, haplotype_of
from clonesmith.synthetic.records import NAME, Pairs, encode_pairs, encode_unmapped
from clonesmith.synthetic.sequencer import Sequencer

UNMAPPED_PAIRS = UNMAPPED_MATES = 0.002
_INSERT_SHAPE = 25  # of a gamma distribution, so the standard deviation is a fifth of the mean
_SCRAMBLE = 0x9E3779B97F  # odd, so no two serial numbers give one name


@dataclass(frozen=True, slots=True)
class Sequencing:
    """How a donor is sequenced."""

    depth: float = 60  # where there are two copies, without duplicates
    read_length: int = 150
    insert_size: int = 400
    duplicates: float = 0.03  # share of the mapped pairs

    @property
    def longest_insert(self) -> int:
        return 2 * self.insert_size


class Library:
    """Makes the records, and notes each pair's haplotype and original in `table`."""

    def __init__(self, settings: Sequencing, rng: np.random.Generator, table: TextIO | None) -> None:
        self.settings, self._rng, self._table = settings, rng, table
        self._sequencer = Sequencer(settings.read_length, rng)
        self.pair_count = 0
        if table:
            table.write("name\thaplotype\toriginal\n")

    def mapped(
        self, reference: Reference, start: int, end: int, variants: Sequence[Germline], ploidy: int
    ) -> tuple[np.ndarray, list[bytes]]:
        """The positions and records, in no order, of the pairs that begin between two places."""
        rng, length = self._rng, self.settings.read_length
        first = start - min(length, start & POSITION_MASK)
        window = np.frombuffer(reference.fetch(first, end + 2 * self.settings.longest_insert), np.uint8)
        # The haplotypes lie end to end; no fragment begins near enough to the seam to cross it.
        copies = [haplotype_of(window, first, variants, haplotype) for haplotype in range(ploidy)]
        bases, origins = (np.concatenate(part) for part in zip(*copies, strict=True))
        anchors = np.concatenate([np.maximum.accumulate(offsets) for _, offsets in copies])
        lefts, rights = self._fragments(bases, origins, (anchors >= start - first) & (anchors < end - first))
        if not len(lefts):
            return lefts, []

        copied = self.settings.duplicates / (1 - self.settings.duplicates)
        originals = np.append(np.arange(len(lefts)), rng.choice(len(lefts), rng.poisson(len(lefts) * copied)))
        count = len(originals)
        firsts = np.append(lefts[originals], rights[originals])
        left_is_second = (rng.random(len(lefts)) < 0.5)[originals]
        alone = np.bincount(originals)[originals] == 1
        losing = np.flatnonzero(alone & (rng.random(count) < UNMAPPED_MATES))
        unmapped = np.zeros(2 * count, bool)
        unmapped[losing + count * rng.integers(0, 2, len(losing))] = True

        reads = sliding_window_view(bases, length)[firsts]
        second, reverse = np.append(left_is_second, ~left_is_second), np.arange(2 * count) >= count
        qualities = self._sequencer.read(reads, second, reverse, rng)
        found = align(window, reads, origins, firsts)
        reads[unmapped] = rng.choice(BASES, (len(losing), length))
        names = self._name(1 + (lefts[originals] >= len(copies[0][0])), originals)
        duplicate = np.tile(np.arange(count) >= len(lefts), 2)
        next_best = (rng.random(2 * count) < 0.3) * (18 + rng.geometric(0.4, 2 * count))
        pairs = Pairs(names, reads, qualities, second, reverse, duplicate, unmapped)
        return encode_pairs(pairs, found, first, next_best)

    def unmapped(self, count: int) -> list[bytes]:
        """The records of pairs that come from no contig."""
        reads = self._rng.choice(BASES, (2 * count, self.settings.read_length))
        second, never = np.arange(2 * count) >= count, np.zeros(2 * count, bool)
        qualities = self._sequencer.read(reads, second, never, self._rng)
        names = self._name(np.zeros(count, int), np.arange(count))
        return encode_unmapped(Pairs(names, reads, qualities, second, never, never, ~never))

    def _fragments(
        self, bases: np.ndarray, origins: np.ndarray, may_begin: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Where in `bases` the left and the right read of each fragment begin."""
        rng, settings, length = self._rng, self.settings, self.settings.read_length
        choices = np.flatnonzero(may_begin)
        lefts = rng.choice(choices, rng.poisson(len(choices) * settings.depth / (4 * length)))
        inserts = rng.gamma(_INSERT_SHAPE, settings.insert_size / _INSERT_SHAPE, len(lefts))
        ends = (lefts + inserts.clip(length, settings.longest_insert).astype(int)).clip(max=len(bases))
        unknown, inserted = (
            np.append(0, np.cumsum(mask)) for mask in (~np.isin(bases, BASES), origins == INSERTED)
        )
        readable = unknown[ends] == unknown[lefts]
        for firsts in (lefts, ends - length):
            readable &= inserted[firsts + length] - inserted[firsts] < length // 2
        return lefts[readable], ends[readable] - length

    def _name(self, haplotypes: np.ndarray, originals: np.ndarray) -> list[bytes]:
        serials = (self.pair_count + self._rng.permutation(len(originals))).astype(np.uint64)
        self.pair_count += len(originals)
        names = list(map(NAME.__mod__, (serials * _SCRAMBLE % 2**40).tolist()))
        if self._table:
            self._table.writelines(
                f"{name.decode()}\t{haplotype}\t{names[original].decode()}\n"
                for name, haplotype, original in zip(names, haplotypes.tolist(), originals, strict=True)
            )
        return names
