"""Labelling one tile of a donor.

A family that lies whole and compact inside the tile is *closed*, and is labelled here. The records of the others
(mates far apart, split reads, the tile's edges) are *open*, and wait until every tile has been read.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clonesmith.donor.evidence import observe
from clonesmith.donor.families import Families, join_families, join_fragments, pool_evidence
from clonesmith.errors import InputError
from clonesmith.formats.arrays import Arrays
from clonesmith.formats.genome import CONTIG_SHIFT, UNPLACED
from clonesmith.formats.germline import Germline
from clonesmith.formats.reference import Reference
from clonesmith.reads import _records, flags
from clonesmith.reads._records import hash_text
from clonesmith.reads.batch import Batch
from clonesmith.reads.coverage import Coverage
from clonesmith.reads.record import Record
from clonesmith.reads.source import BamSource, Extent, unsorted

NEAR = _records.LONGEST_INSERT // 2  # a record this close to its family's locus is on the same piece of DNA
ROW_BITS = 32  # an address is a tile's number, then a row in it
INSERT_BIN = 20
_EDGE = 500  # more than duplicates' starts differ by
_WAITING = ("name", "flag", "five_prime", "mate", "library", "molecule", "phase_set", "first", "second")


def extent_of(batch: Batch) -> tuple[np.ndarray, np.ndarray]:
    """Where each record's bases would lie if none were clipped."""
    return batch.start - batch.left_clip, batch.end + batch.right_clip


def is_near(low: np.ndarray, high: np.ndarray, locus: np.ndarray) -> np.ndarray:
    return (low - NEAR <= locus) & (locus <= high + NEAR)


def count_evidence(families: Families, counted: np.ndarray) -> np.ndarray:
    """Of the families marked in `counted`: their number, and those with a haplotype, any evidence, a conflict."""
    phased = families.phase[families.groups.firsts] != 0
    kinds = True, phased, phased | families.conflict, families.conflict
    return np.array([np.count_nonzero(counted & kind) for kind in kinds])


@dataclass(frozen=True)
class TileLabeller:
    source: BamSource
    germline: Germline
    reference: Reference | None
    strays: np.ndarray  # name hashes of secondary records whose primaries do not point to them

    @cached_property
    def _libraries(self) -> dict[int, int]:
        groups = self.source.header.entries("@RG")
        return {hash_text(group.get("ID", "")): hash_text(group.get("LB", "")) for group in groups}

    def label(self, tile: int, extent: Extent) -> dict[str, Arrays]:
        """The tile's `closed` labels, `coverage`, `waiting` open records and `summary`."""
        inflated = self.source.inflate(extent)
        batch = self.source.batch(inflated.data)
        contigs = self._check(batch)
        with self.source.decoding():
            read_group, molecule, has_split = _records.scan_tags(batch.data, batch.offsets)
        low, high = extent_of(batch)
        records = self._table(batch, read_group, molecule, low, high)
        whole = join_fragments(records)
        families = join_families(records)
        groups = families.groups

        at_edge = (batch.start <= batch.start[0] + _EDGE) | (batch.start >= batch.start[-1] - _EDGE)
        loose = (
            ~whole
            | (has_split != 0)
            | ~is_near(low, high, families.locus)
            | at_edge & (batch.start < UNPLACED)
        )
        if len(self.strays):
            loose |= self.strays.take(self.strays.searchsorted(batch.name), mode="clip") == batch.name
        open_family = groups.any(loose)
        is_open = open_family[groups.of]
        waiting = np.flatnonzero(is_open)
        unusual = np.flatnonzero(((families.key != batch.name) | (families.locus != batch.locus)) & ~is_open)
        leads = np.zeros(len(batch), bool)
        leads[groups.firsts[~open_family]] = True

        # What each block's closed families reach over, so that an edit inflates only the blocks that it needs.
        block_rows = np.unique(batch.offsets.searchsorted(inflated.block_starts))
        block_rows = block_rows[block_rows < len(batch)]
        reach_low = np.where(open_family, UNPLACED, groups.lowest(np.minimum(low, families.locus)))[groups.of]
        reach_high = np.where(open_family, 0, groups.highest(np.maximum(high, families.locus + 1)))[groups.of]
        coverage = Coverage.of(batch)
        return {
            "closed": {
                "phase": families.phase,
                "leads": np.packbits(leads),
                "rows": unusual,
                "key": families.key[unusual],
                "locus": families.locus[unusual],
                "block_rows": np.append(block_rows, len(batch)),
                "block_offsets": np.append(inflated.virtual_offsets(batch.offsets[block_rows]), extent[1]),
                "block_low": np.minimum.reduceat(reach_low, block_rows),
                "block_high": np.maximum.reduceat(reach_high, block_rows),
            },
            "coverage": coverage.arrays(),
            "waiting": {name: records[name][waiting] for name in _WAITING}
            | {
                "locus": batch.locus[waiting],
                "low": low[waiting],
                "high": high[waiting],
                "address": tile << ROW_BITS | waiting,
            },
            "summary": {
                "places": np.array([batch.start[0], batch.start[-1], low.min(), high.max()]),
                "counts": np.array(
                    [len(batch), len(waiting), inflated.checksum, coverage.bases.sum(dtype=np.int64)]
                ),
                "evidence": count_evidence(families, ~open_family),
                "inserts": np.bincount(batch.insert[batch.insert > 0] // INSERT_BIN).astype(np.int32),
                "contigs": contigs,
                "strays": batch.name[~whole & (has_split == 0) & ((batch.flag & flags.NOT_PRIMARY) != 0)],
            },
        }

    def _check(self, batch: Batch) -> np.ndarray:
        """Refuse unsorted records, or ones on a contig without a sequence; return the contigs used."""
        backwards = np.flatnonzero(batch.start[1:] < batch.start[:-1])
        if len(backwards):
            raise unsorted(
                self.source, Record(batch.raw(backwards[0] + 1)).name[:-1].decode(errors="replace")
            )
        numbers = batch.start[: batch.start.searchsorted(UNPLACED)] >> CONTIG_SHIFT
        contigs = numbers[np.flatnonzero(np.diff(numbers, prepend=-1))]
        for contig in contigs.tolist():
            if self.reference is not None and not self.reference.has(contig):
                raise InputError(
                    f"{self.source.path} has reads on {self.source.header.contigs.names[contig]}, which "
                    f"{self.reference.path} lacks; give the reference that the reads were aligned to"
                )
        if len(numbers) and (batch.end[: len(numbers)] - 1 >> CONTIG_SHIFT - 1 != numbers << 1).any():
            raise InputError(
                f"{self.source.path} is damaged (an alignment runs off its contig); copy it again"
            )
        return contigs

    def _table(
        self, batch: Batch, read_group: np.ndarray, molecule: np.ndarray, low: np.ndarray, high: np.ndarray
    ) -> Arrays:
        library = np.zeros(len(batch), np.int64)
        if len(set(self._libraries.values())) > 1:
            known, libraries = np.array(sorted(self._libraries.items())).T
            library = libraries.take(known.searchsorted(read_group), mode="clip")
            molecule = np.where(molecule != 0, molecule ^ library, 0)  # each library may be numbered from 0
        rows = sites = weights = np.empty(0, np.int64)
        if self.reference is not None:
            rows, sites, weights = observe(batch, self.germline, self.reference)
        seen = {
            "phase_set": self.germline.phase_sets[sites].astype(np.int64),
            "first": np.maximum(weights, 0),
            "second": np.maximum(-weights, 0),
        }
        return pool_evidence(rows, len(batch), seen) | {
            "name": batch.name,
            "flag": batch.flag,
            "locus": batch.locus,
            "mate": batch.mate,
            "five_prime": np.where(batch.flag & flags.REVERSE, high << 1 | 1, low << 1) + (1 << CONTIG_SHIFT),
            "library": library,
            "molecule": molecule,
        }
