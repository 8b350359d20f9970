"""A donor with its labels: every record's family, locus and haplotype evidence."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from clonesmith.errors import InputError
from clonesmith.formats import intervals
from clonesmith.formats.arrays import Arrays
from clonesmith.formats.genome import Contigs
from clonesmith.formats.germline import Germline
from clonesmith.formats.reference import Reference
from clonesmith.reads.batch import Batch, spread
from clonesmith.reads.coverage import BIN, Coverage
from clonesmith.reads.hashing import uniform
from clonesmith.reads.source import BamSource


class Labels(NamedTuple):
    """One value for each record, the same throughout a family."""

    key: np.ndarray
    locus: np.ndarray
    phase: np.ndarray

    def haplotypes(self, seed: int, flips: np.ndarray, haploid: np.ndarray) -> np.ndarray:
        """0 or 1: by the evidence, by a coin where there is none, and 0 where the donor is haploid."""
        haplotype = (uniform(self.key, seed, "haplotype") < 0.5).view(np.int8)
        seen = np.flatnonzero(self.phase)
        haplotype[seen] = (self.phase[seen] < 0) ^ flips[np.abs(self.phase[seen]) - 1]
        if len(haploid):
            haplotype[intervals.contains(haploid, self.locus)] = 0
        return haplotype


@dataclass(frozen=True)
class Donor:
    """`load` gives a stored part by name; `facts` are plain values about the whole donor."""

    source: BamSource
    reference: Reference | None
    facts: dict[str, Any]
    load: Callable[[str], Arrays]

    @property
    def contigs(self) -> Contigs:
        return self.source.header.contigs

    @cached_property
    def germline(self) -> Germline:
        return Germline(**self.load("germline"))

    @cached_property
    def tiles(self) -> Arrays:
        """By tile: virtual `extent`, `start` place, `reach`, `records`, `open`, `families`, `checksum`, `bases`."""
        return self.load("tiles")

    @property
    def tile_count(self) -> int:
        return len(self.tiles["start"])

    def covered(self) -> np.ndarray:
        return self.load("regions")["covered"]

    def open_labels(self, tile: int) -> Arrays | None:
        return self.load(f"{tile}.open") if self.tiles["open"][tile] else None

    def read_tile(self, tile: int, added: bytes = b"") -> tuple[Batch, Labels]:
        """A tile's records and their labels. Any `added` records follow them in the batch, unlabelled."""
        inflated = self.source.inflate(tuple(self.tiles["extent"][tile].tolist()), added)
        if inflated.checksum != self.tiles["checksum"][tile]:
            raise InputError(f"{self.source.path} has changed since it was labelled; prepare it again")
        batch = self.source.batch(inflated.data)
        closed, count = self.load(f"{tile}.closed"), self.tiles["records"][tile]
        labels = Labels(batch.name[:count].copy(), batch.locus[:count].copy(), closed["phase"])
        labels.key[closed["rows"]], labels.locus[closed["rows"]] = closed["key"], closed["locus"]
        if opened := self.open_labels(tile):
            for name, column in labels._asdict().items():
                column[opened["rows"]] = opened[name]
        return batch, labels

    def read_near(self, tile: int, spans: np.ndarray, wanted: np.ndarray) -> tuple[Batch, Labels, np.ndarray]:
        """Part of a tile, with its row numbers: every closed family that touches `spans`, and the `wanted` rows.

        Other records come too. Open records do not have their labels.
        """
        closed = self.load(f"{tile}.closed")
        block_rows, offsets = closed["block_rows"], closed["block_offsets"]
        needed = intervals.overlaps(spans, closed["block_low"], closed["block_high"])
        needed[block_rows.searchsorted(wanted, side="right") - 1] = True
        runs = np.flatnonzero(np.diff(needed, prepend=False, append=False)).reshape(-1, 2)
        batch = self.source.batch(
            *(self.source.inflate(tuple(extent)).data for extent in offsets[runs].tolist())
        )
        rows = spread(*block_rows[runs].T)[1]
        if len(rows) != len(batch):
            raise InputError(f"{self.source.path} has changed since it was labelled; prepare it again")
        labels = Labels(batch.name.copy(), batch.locus.copy(), closed["phase"][rows])
        here = needed[block_rows.searchsorted(closed["rows"], side="right") - 1]
        unusual = rows.searchsorted(closed["rows"][here])
        labels.key[unusual], labels.locus[unusual] = closed["key"][here], closed["locus"][here]
        return batch, labels, rows

    def leads(self, tile: int) -> np.ndarray:
        """Whether each record is the first of its family in the whole file."""
        leads = np.unpackbits(self.load(f"{tile}.closed")["leads"], count=self.tiles["records"][tile]).view(
            bool
        )
        if opened := self.open_labels(tile):
            leads[opened["rows"]] = opened["leads"]
        return leads

    def coverage(self, tile: int) -> Coverage:
        return Coverage(**self.load(f"{tile}.coverage"))

    def bases_in(self, spans: np.ndarray) -> np.ndarray:
        """The aligned bases in each span of places, as `samtools depth` counts them."""
        places, which = np.unique(spans, return_inverse=True)
        firsts, stops = places.searchsorted(self.tiles["reach"] + [-BIN, BIN]).T
        before = np.cumsum(np.bincount(stops, self.tiles["bases"], len(places) + 1))
        for tile in np.flatnonzero(stops > firsts).tolist():
            inside = slice(firsts[tile], stops[tile])
            before[inside] += self.coverage(tile).bases_before(places[inside])
        return np.diff(before[which.reshape(-1, 2)]).ravel()
