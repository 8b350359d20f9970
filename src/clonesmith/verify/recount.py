"""One pass over a sample's BAM, which gathers every count that the checks need."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np

from clonesmith.errors import InputError
from clonesmith.formats import intervals
from clonesmith.formats.genome import UNPLACED
from clonesmith.reads import flags
from clonesmith.reads.batch import Batch
from clonesmith.reads.source import open_bam
from clonesmith.verify import breaks
from clonesmith.verify.alleles import AlleleCounts, Sites, Tally, somatic_sites
from clonesmith.verify.bases import Pileup
from clonesmith.verify.truth import Truth
from clonesmith.workers import run_tasks

TILE_BYTES = 1 << 21
_BINS = 1500  # for the depth plot
_SMALLEST_BIN = 500


@dataclass(frozen=True, slots=True)
class Depth:
    """The regions, cut at every segment's edge and into bins of about equal size."""

    pieces: np.ndarray  # (n, 2) places
    segments: np.ndarray  # each piece's row among the sample's segments
    bins: np.ndarray
    bases: np.ndarray

    @property
    def lengths(self) -> np.ndarray:
        return self.pieces[:, 1] - self.pieces[:, 0]


@dataclass(frozen=True, slots=True)
class Counts:
    """One sample, recounted."""

    sample: str
    column: int  # in the arrays of Truth.variants
    depth: Depth
    fragment_length: float  # these two are means over the aligned bases, so long fragments weigh more
    fragment_bases: float
    substitutions: np.ndarray  # rows of Truth.variants, one for each of `alleles.somatic`
    alleles: AlleleCounts  # somatic crowding is by clone, then over all; het crowding is by segment
    het_segments: np.ndarray
    indels: np.ndarray  # rows of Truth.variants
    indel_fragments: np.ndarray
    crossing: np.ndarray  # for each of the sample's junctions
    passing: np.ndarray


@dataclass(frozen=True, slots=True)
class Tile:
    span: tuple[int, int]  # the first and last record's start
    first_piece: int
    bases: np.ndarray
    moments: np.ndarray
    somatic: np.ndarray
    hets: np.ndarray
    evidence: tuple[np.ndarray, ...]  # indels, crossing, passing


def recount(truth: Truth, sample: str, bam: Path, threads: int = 1) -> Counts:
    source, records = open_bam(bam)
    if source.header.contigs.names != truth.contigs.names:
        raise InputError(f"{bam} has other contigs than the run's first sample; it is from another donor")
    extents, recounter = source.cut(records, TILE_BYTES), Recounter(truth, sample, bam)

    def read_tile(number: int) -> Tile:
        return recounter.read(source.batch(source.inflate(extents[number]).data))

    return recounter.total(run_tasks(read_tile, range(len(extents)), threads, f"Recounting {sample}"))


class Recounter:
    """Reads any run of a sample's records, in any process, and then adds up the runs in order."""

    def __init__(self, truth: Truth, sample: str, bam: Path) -> None:
        self.sample, self.column, self.bam = sample, list(truth.run.files).index(sample), bam
        segments, variants, junctions = truth.segments[sample], truth.variants, truth.junctions[sample]
        self.depth = _cut_regions(truth.regions, np.column_stack([segments["start"], segments["end"]]))
        self.piece_starts, self.piece_ends = np.ascontiguousarray(self.depth.pieces.T)
        self.ends, self.junction_count = breaks.Ends(junctions), len(junctions)
        self.substitutions, self.somatic = somatic_sites(truth)
        self.hets = Sites(truth.hets.places, truth.hets.bases)
        self.het_segments = segment_of(segments, self.hets.places)
        self.clones = variants.clones[self.substitutions]
        growth = variants.growth
        simple = np.array(
            [1 in (len(r), len(a)) for r, a in zip(variants.refs, variants.alts, strict=True)], bool
        )
        self.indels = np.flatnonzero(simple & (growth != 0) & (np.abs(growth) <= breaks.LONGEST_INDEL))
        self.indel_places, self.indel_growth = variants.places[self.indels], growth[self.indels]

    def read(self, batch: Batch) -> Tile:
        if (np.diff(batch.start) < 0).any():
            raise self._unsorted()
        pileup = Pileup(batch)
        span = (int(batch.start[0]), int(batch.start[-1])) if len(batch) else (UNPLACED, UNPLACED)
        first = int(np.searchsorted(self.piece_ends, span[0], side="right"))
        stop = np.searchsorted(self.piece_starts, batch.end[pileup.rows].max(initial=0))
        evidence = (breaks.indel_evidence(pileup, self.indel_places, self.indel_growth),)
        return Tile(
            span,
            first,
            np.diff(pileup.bases_before(self.depth.pieces[first:stop].ravel()))[::2],
            _moments(batch, pileup.rows),
            self.somatic.observe(pileup),
            self.hets.observe(pileup),
            (*evidence, self.ends.crossing(batch, pileup), self.ends.passing(batch, pileup.rows)),
        )

    def total(self, tiles: Iterable[Tile]) -> Counts:
        depth = replace(self.depth, bases=self.depth.bases.copy())
        alleles = AlleleCounts(
            Tally(self.somatic, [self.clones, np.zeros_like(self.clones)]),
            Tally(self.hets, [self.het_segments]),
        )
        moments, reached = np.zeros(3), 0
        evidence: tuple[list[np.ndarray], ...] = ([], [], [])
        end = self.read(
            Batch(np.empty(0, np.uint8), 0)
        )  # it lies past every place, so nothing is left waiting
        for tile in chain(tiles, [end]):
            if tile.span[0] < reached:
                raise self._unsorted()
            reached = tile.span[1]
            depth.bases[tile.first_piece : tile.first_piece + len(tile.bases)] += tile.bases
            moments += tile.moments
            alleles.add(tile.somatic, tile.hets, reached)
            for kept, rows in zip(evidence, tile.evidence, strict=True):
                kept.append(rows)
        fragment_length, fragment_bases = np.maximum(moments[1:] / max(moments[0], 1), 1)
        return Counts(
            self.sample,
            self.column,
            depth,
            fragment_length,
            fragment_bases,
            self.substitutions,
            alleles,
            self.het_segments,
            self.indels,
            breaks.count_fragments(evidence[0], len(self.indels)),
            breaks.count_fragments(evidence[1], self.junction_count),
            breaks.count_passing(evidence[2], evidence[1], self.junction_count),
        )

    def _unsorted(self) -> InputError:
        return InputError(
            f"{self.bam} is not sorted by position, as `simulate` writes it; run `samtools sort`"
        )


def segment_of(segments: np.ndarray, places: np.ndarray) -> np.ndarray:
    return np.searchsorted(segments["start"], places, side="right").clip(1) - 1


def _moments(batch: Batch, rows: np.ndarray) -> np.ndarray:
    """Sums over the aligned bases of 1, of their fragment's length, and of its sequenced bases."""
    spans = (batch.end[rows] - batch.start[rows]).astype(float)
    reads = 1 + (batch.flag[rows] & flags.PAIRED)
    return np.array([spans.sum(), spans @ np.maximum(spans, batch.insert[rows]), spans @ (spans * reads)])


def _cut_regions(regions: np.ndarray, segments: np.ndarray) -> Depth:
    regions = intervals.intersect(regions, intervals.merge(segments))
    before = np.append(0, np.cumsum(regions[:, 1] - regions[:, 0]))
    size = max(_SMALLEST_BIN, int(before[-1]) // _BINS)
    along = np.arange(0, before[-1], size)
    region = np.searchsorted(before, along, side="right") - 1
    bin_starts = regions[region, 0] + along - before[region]
    edges = np.unique(np.concatenate([regions.ravel(), segments.ravel(), bin_starts]))
    pieces = np.column_stack([edges[:-1], edges[1:]])[intervals.contains(regions, edges[:-1])]
    rows, bins = (
        np.searchsorted(starts, pieces[:, 0], side="right") - 1 for starts in (segments[:, 0], bin_starts)
    )
    return Depth(pieces, rows, bins, np.zeros(len(pieces), np.int64))
